// Package secrets keeps what was typed into password fields out of the addresses and messages that pages make of it.
package secrets

import (
	"sync"

	"github.com/tabrail/tabrail/services/internal/redact"
)

// What is a password in one session is one in all, so the process has one memory. It is never stored.
var (
	mu    sync.Mutex
	typed redact.Redactor
)

// Keep has Hide hide a text from now on.
func Keep(text string) {
	mu.Lock()
	defer mu.Unlock()
	typed.Learn(text)
}

// Hide hides what has been kept, and whatever else looks like a credential.
func Hide(text string) string {
	text = redact.Text(text)
	mu.Lock()
	defer mu.Unlock()
	return typed.Known(text)
}
