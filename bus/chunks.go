package bus

import (
	"github.com/nats-io/nats.go"
)

// Limits on the size of messages.
const (
	// MaxPayload is the largest single NATS message, and so the largest request.
	MaxPayload = 8 << 20
	// MaxMessage is the largest reply or CDP message. Over MaxPayload it travels in chunks.
	MaxMessage = 128 << 20

	chunkSize  = MaxPayload / 2
	moreHeader = "Tabrail-More"
)

// Send publishes a message of up to MaxMessage bytes. Sends to one subject must not overlap.
func (c *Conn) Send(subject string, data []byte) error {
	for len(data) > chunkSize {
		chunk := &nats.Msg{Subject: subject, Header: nats.Header{moreHeader: {"1"}}, Data: data[:chunkSize]}
		if err := c.NATS.PublishMsg(chunk); err != nil {
			return err
		}
		data = data[chunkSize:]
	}
	return c.NATS.Publish(subject, data)
}

// Listen hands over, in order, each whole message that Send delivers to the subject.
// If a request that named it as its reply subject found nobody, the message is nil.
func (c *Conn) Listen(subject string, receive func(message []byte)) (*nats.Subscription, error) {
	var partial []byte
	sub, err := c.NATS.Subscribe(subject, func(msg *nats.Msg) {
		switch {
		case msg.Header.Get("Status") == "503":
			receive(nil)
		case msg.Header.Get(moreHeader) != "":
			partial = append(partial, msg.Data...)
		case partial != nil:
			whole := append(partial, msg.Data...) //nolint:gocritic // partial is dropped on the next line
			partial = nil
			receive(whole)
		default:
			receive(msg.Data)
		}
	})
	if err != nil {
		return nil, err
	}
	return sub, sub.SetPendingLimits(-1, 2*MaxMessage)
}
