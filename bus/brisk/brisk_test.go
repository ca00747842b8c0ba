package brisk

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func pair(t *testing.T) (near, far net.Conn) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(t.TempDir(), "s"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if near, err = new(net.Dialer).DialContext(t.Context(), "unix", listener.Addr().String()); err == nil {
		far, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return Conn(near), Conn(far)
}

func TestEveryByteArrivesInOrder(t *testing.T) {
	near, far := pair(t)
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	for name, ends := range map[string][2]io.ReadWriteCloser{"socket": {near, far}, "pipe": {File(to), File(from)}} {
		source := rand.NewChaCha8([32]byte{1})
		sent := make([]byte, 8<<20)
		_, _ = source.Read(sent)
		go func() {
			defer ends[0].Close()
			// From nothing to many times what the system holds.
			for rest, sizes := sent, rand.New(source); len(rest) > 0; {
				size := min(len(rest), sizes.IntN(1<<sizes.IntN(22)))
				if count, err := ends[0].Write(rest[:size]); count != size || err != nil {
					t.Errorf("%s: wrote %d of %d: %v", name, count, size, err)
					return
				}
				rest = rest[size:]
			}
		}()
		if got, err := io.ReadAll(ends[1]); err != nil || !bytes.Equal(got, sent) {
			t.Errorf("%s: read %d of %d bytes: %v", name, len(got), len(sent), err)
		}
	}
}

func TestDeadlinesAndClosingEndAWait(t *testing.T) {
	near, far := pair(t)
	_ = near.SetDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := near.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a read past its deadline: %v", err)
	}
	if count, err := near.Write([]byte("x")); count != 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a write past its deadline: %d, %v", count, err)
	}
	time.AfterFunc(10*time.Millisecond, func() { _ = far.Close() })
	if _, err := far.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a read of a closed connection: %v", err)
	}
	_ = near.SetDeadline(time.Time{})
	if _, err := near.Write([]byte("x")); err == nil && runtime.GOOS != "windows" {
		t.Error("a write to nobody succeeded")
	}
}

// With one thread, only the monitor can take it from a goroutine that a message has set computing.
func TestAComputationIsStillInterrupted(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	near, far := pair(t)
	_, _ = far.Write([]byte("x"))
	time.AfterFunc(5*time.Millisecond, func() { _, _ = far.Write([]byte("y")) })
	if _, err := io.ReadFull(near, make([]byte, 2)); err != nil {
		t.Fatal(err)
	}
	var other atomic.Bool
	go other.Store(true)
	for until := time.Now().Add(10 * time.Second); !other.Load(); {
		if time.Now().After(until) {
			t.Fatal("no other goroutine got to run")
		}
	}
}
