//go:build !linux

package brisk

import "io"

func quicken(plain io.ReadWriter) io.ReadWriter { return plain }
