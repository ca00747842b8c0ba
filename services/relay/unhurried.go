package relay

import (
	"bytes"
	"strings"
	"time"
)

// Each message by itself wakes the kernel and its client. Those that nobody is waiting for travel with the next
// that somebody is, or after this long. All here needs b.mu.
const longestDelay = 8 * time.Millisecond

type letter struct {
	subject string
	message []byte
}

// sendSoon is send for a message that is in no hurry.
func (b *browser) sendSoon(subject string, message []byte) {
	if b.unhurried = append(b.unhurried, letter{subject, bytes.Clone(message)}); len(b.unhurried) > 1 {
		return
	}
	b.delay = time.AfterFunc(longestDelay, func() {
		b.mu.Lock()
		defer b.unlock()
		b.sendUnhurried()
	})
}

func (b *browser) sendUnhurried() {
	letters := b.unhurried
	if len(letters) == 0 {
		return
	}
	b.unhurried = nil
	b.delay.Stop()
	for _, l := range letters {
		b.send(l.subject, l.message)
	}
}

// mayWait is told of each event of a target. What a document fetches as it is parsed is of no use until it has been.
func (t *attached) mayWait(method string, raw []byte) bool {
	switch method {
	case "Page.frameNavigated":
		t.parsing = t.parsing || !bytes.Contains(raw, []byte(`"parentId"`))
	case "Page.domContentEventFired", "Page.frameStoppedLoading":
		t.parsing = false
	}
	return t.parsing && strings.HasPrefix(method, "Network.")
}
