package kernel

import (
	"crypto/rand"
	"crypto/subtle"
	"os"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// authenticator gives each user its own credential and only the subjects that it needs.
type authenticator struct {
	secret []byte
	// permissions has nil for users without limits.
	permissions map[string]*server.Permissions
}

func newAuthenticator(home configs.Home, manifests []configs.Manifest) (*authenticator, error) {
	// The secret is kept, because services that outlived the last kernel hold credentials derived from it.
	secret, err := os.ReadFile(home.Secret())
	if err != nil || len(secret) == 0 {
		secret = []byte(rand.Text())
		if err := configs.WriteFile(home.Secret(), secret); err != nil {
			return nil, err
		}
	}
	a := &authenticator{secret: secret, permissions: map[string]*server.Permissions{bus.ClientUser: nil, ops.KernelService: nil}}
	for _, manifest := range manifests {
		a.permissions[manifest.Name] = permissionsOf(manifest)
	}
	return a, nil
}

func permissionsOf(m configs.Manifest) *server.Permissions {
	return &server.Permissions{
		// Inboxes have random names and only their owner may read them, so a service can reach only those it was given.
		Publish: &server.SubjectPermission{Allow: append([]string{
			bus.InboxPrefix(">"), bus.OpSubject(ops.KernelService, ops.Wake.Name),
		}, m.Publish...)},
		Subscribe: &server.SubjectPermission{Allow: append([]string{
			bus.OpSubject(m.Name, ">"), bus.ControlSubject(m.Name), bus.InboxPrefix(m.Name) + ".>", bus.GoneSubject("*"), "$SRV.>",
		}, m.Subscribe...)},
	}
}

func (a *authenticator) credential(user string) bus.Credential {
	return bus.CredentialFor(a.secret, user)
}

// Check implements server.Authentication.
func (a *authenticator) Check(client server.ClientAuthentication) bool {
	given := client.GetOpts()
	permissions, known := a.permissions[given.Username]
	if !known || subtle.ConstantTimeCompare([]byte(given.Password), []byte(a.credential(given.Username).Password)) != 1 {
		return false
	}
	client.RegisterUser(&server.User{Username: given.Username, Permissions: permissions})
	return true
}
