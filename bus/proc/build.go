package proc

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
)

// The Go linker puts the build id, a hash of the whole program, this close to the start of the file.
const buildIDWithin = 8 << 10

// Fingerprint tells one build of a program from another, cheaply enough to do on every command.
func Fingerprint(program string) (string, error) {
	file, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := fnv.New64a()
	if _, err := io.CopyBuffer(sum, io.LimitReader(file, buildIDWithin), make([]byte, buildIDWithin)); err != nil {
		return "", err
	}
	return fmt.Sprintf("%016x", sum.Sum64()), nil
}
