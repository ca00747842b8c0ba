package configs

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tabrail/tabrail/bus/fault"
)

// WriteFile replaces a file in one step, so that a crash or a full disk leaves the old content whole.
func WriteFile(path string, content []byte) error { return WriteStream(path, bytes.NewReader(content)) }

// WriteStream is WriteFile for content of any size.
func WriteStream(path string, content io.Reader) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = io.Copy(temp, content)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// WriteRecord stores a value as JSON in a user-only file.
func WriteRecord(path string, record any) error {
	content, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return WriteFile(path, content)
}

// ReadRecord reads what WriteRecord stored.
func ReadRecord(path string, record any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, record)
}

// CheckRoom fails if a folder of the home cannot take a small file.
func CheckRoom(dir string) error {
	probe := filepath.Join(dir, "room")
	if err := WriteFile(probe, make([]byte, 64<<10)); err != nil {
		return fault.New(fault.Storage, "tabrail cannot write to its home: %v", err).Hint("free some disk space, and run the command again")
	}
	_ = os.Remove(probe) // another check may have removed it
	return nil
}
