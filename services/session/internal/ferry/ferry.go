// Package ferry carries files between a worker and its callers' host, through the worker's object store.
package ferry

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

const (
	// MaxFile is the largest file that crosses hosts.
	MaxFile = 1 << 30
	// What a crash leaves in the store goes after this long.
	shelfLife = 15 * time.Minute
)

// Store is one worker's object store, from either side.
type Store struct {
	objects jetstream.ObjectStore
	worker  string
}

// Own opens the store of the worker that this is, making it on first use.
func Own(ctx context.Context, conn *bus.Conn, worker string) (Store, error) {
	store := Store{worker: worker}
	js, err := jetstream.New(conn.NATS)
	if err == nil {
		store.objects, err = js.CreateOrUpdateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: ops.FileBucket(worker), TTL: shelfLife})
	}
	return store, store.failure(err)
}

// Of opens a worker's store from its hub.
func Of(ctx context.Context, conn *bus.Conn, worker string) (Store, error) {
	store := Store{worker: worker}
	js, err := jetstream.NewWithDomain(conn.NATS, worker)
	if err == nil {
		store.objects, err = js.ObjectStore(ctx, ops.FileBucket(worker))
	}
	return store, store.failure(err)
}

func (s Store) failure(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Storage, "a file could not be moved to or from worker %s: %v", s.worker, err).Hint("check the free disk space on both hosts")
}

// Put stores content, and returns its object.
func (s Store) Put(ctx context.Context, content io.Reader) (string, error) {
	name := rand.Text()
	_, err := s.objects.Put(ctx, jetstream.ObjectMeta{Name: name}, content)
	return name, s.failure(err)
}

// PutFile stores a file's content, and returns its object.
func (s Store) PutFile(ctx context.Context, path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", fault.New(fault.BadFile, "%s is not a file", path).Hint("check the path")
	}
	if info.Size() > MaxFile {
		return "", fault.New(fault.TooLarge, "%s has %d bytes, and the limit between hosts is %d", path, info.Size(), MaxFile).Hint("use a session on this host")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fault.New(fault.BadFile, "%v", err).Hint("check the path")
	}
	defer file.Close()
	return s.Put(ctx, file)
}

// Take hands an object's content to write, and removes the object.
func (s Store) Take(ctx context.Context, object string, write func(io.Reader) error) error {
	content, err := s.objects.Get(ctx, object)
	if err != nil {
		return s.failure(err)
	}
	err = errors.Join(write(content), content.Close())
	// What cannot be deleted now goes with its shelf life.
	_ = s.objects.Delete(ctx, object)
	return err
}
