// Package transport moves whole CDP messages to and from a browser.
package transport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
)

// Transport is all that the relay needs of a connection to a browser.
type Transport interface {
	// Send may be called from several goroutines.
	Send(messages ...[]byte) error
	// Receive returns the next message, which is valid until the next call.
	Receive() ([]byte, error)
	Close() error
}

// pipe is Chrome's --remote-debugging-pipe: JSON messages, each ended by NUL.
type pipe struct {
	from   io.ReadCloser
	reader *bufio.Reader
	mu     sync.Mutex
	to     io.WriteCloser
}

// Pipe speaks over the two ends of a debugging pipe.
func Pipe(to io.WriteCloser, from io.ReadCloser) Transport {
	return &pipe{to: to, from: from, reader: bufio.NewReaderSize(from, 256<<10)}
}

func (p *pipe) Send(messages ...[]byte) error {
	framed := append(bytes.Join(messages, []byte{0}), 0)
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := p.to.Write(framed)
	return err
}

func (p *pipe) Receive() ([]byte, error) {
	message, err := p.reader.ReadSlice(0)
	if errors.Is(err, bufio.ErrBufferFull) {
		var rest []byte
		message = bytes.Clone(message)
		rest, err = p.reader.ReadBytes(0)
		message = append(message, rest...)
	}
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p *pipe) Close() error { return errors.Join(p.to.Close(), p.from.Close()) }
