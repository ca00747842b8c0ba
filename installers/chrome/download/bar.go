package download

import (
	"fmt"
	"io"
	"strings"
)

const barWidth = 30

// bar shows the progress of the bytes written to it. A total below 1 is unknown.
type bar struct {
	out         io.Writer
	label       string
	done, total int64
	shown       string
}

func (b *bar) Write(chunk []byte) (int, error) {
	b.done += int64(len(chunk))
	line := fmt.Sprintf("%d MB", b.done>>20)
	if b.total > 0 {
		line = fmt.Sprintf("[%-*s] %3d%% of %d MB", barWidth, strings.Repeat("=", int(b.done*barWidth/b.total)), b.done*100/b.total, b.total>>20)
	}
	if line != b.shown {
		b.shown = line
		_, _ = fmt.Fprintf(b.out, "\r%s %s", b.label, line)
	}
	return len(chunk), nil
}

func (b *bar) end() { _, _ = fmt.Fprintln(b.out) }
