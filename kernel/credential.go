package kernel

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"time"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// hubName is the name in the hub's certificate. Workers trust that one certificate, whatever address they reach it by.
const hubName = "hub.tabrail.invalid"

// WorkerCredential lets a worker join a hub, and tells it that hub from any other.
type WorkerCredential struct {
	Version     int    `json:"version"`
	Password    string `json:"password"`
	Certificate []byte `json:"certificate"`
}

type identity struct {
	credential WorkerCredential
	tls        *tls.Config
}

// hubIdentity derives everything from one secret, so the certificate is the same at every start.
func hubIdentity(home configs.Home) (identity, error) {
	if err := privateDir(home.Run()); err != nil {
		return identity{}, err
	}
	secret, err := secretAt(home.WorkerSecret())
	if err != nil {
		return identity{}, err
	}
	seed := sha256.Sum256([]byte(bus.CredentialFor(secret, hubName).Password))
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{hubName}, NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return identity{
		credential: WorkerCredential{Version: 1, Password: bus.CredentialFor(secret, "worker").Password, Certificate: certificate},
		tls:        &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
	}, err
}

// IssueCredential returns the credential with which workers join the kernel of a home.
func IssueCredential(home configs.Home) (WorkerCredential, error) {
	identity, err := hubIdentity(home)
	return identity.credential, err
}

// ReadCredential reads a file that holds what IssueCredential returned, as JSON.
func ReadCredential(path string) (credential WorkerCredential, err error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return credential, err
	}
	if raw, err = configs.Text(raw); err == nil {
		err = json.Unmarshal(raw, &credential)
	}
	if _, untrusted := credential.trust(); err != nil || untrusted != nil || credential.Version != 1 {
		return credential, fmt.Errorf("%s is not a worker's credential; on the kernel's host, `tabraild credential` prints one", path)
	}
	return credential, nil
}

func (c WorkerCredential) trust() (*tls.Config, error) {
	certificate, err := x509.ParseCertificate(c.Certificate)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return &tls.Config{MinVersion: tls.VersionTLS13, RootCAs: roots, ServerName: hubName}, nil
}

// CheckWorkerName refuses what cannot be a worker's name.
func CheckWorkerName(name string) error {
	if name == ops.LocalHost {
		return errors.New("the name local stands for the kernel's own host")
	}
	return ops.CheckName(name)
}
