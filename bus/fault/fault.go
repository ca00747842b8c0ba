// Package fault is the one error type that crosses the bus: a stable code, the cause, and the next step.
package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// Outcome says how much of a failed operation took effect.
type Outcome string

// The outcomes of a failure.
const (
	NotDone Outcome = "not_done"
	Partial Outcome = "partial"
	Unknown Outcome = "unknown"
)

// Error is a failure that a caller can act on.
type Error struct {
	Code      Code    `json:"code"`
	Cause     string  `json:"cause"`
	Next      string  `json:"next,omitempty"`
	Outcome   Outcome `json:"outcome"`
	Retryable bool    `json:"retryable,omitempty"`
	// Detail holds further lines: the steps that were done, and what they changed.
	Detail string `json:"detail,omitempty"`
	// Data is the same for a program: the output as far as it got.
	Data json.RawMessage `json:"data,omitempty"`
}

// New returns a failure that changed nothing.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Cause: fmt.Sprintf(format, args...), Outcome: NotDone}
}

// Hint returns a copy that names the next step.
func (e *Error) Hint(format string, args ...any) *Error {
	hinted := *e
	hinted.Next = fmt.Sprintf(format, args...)
	return &hinted
}

// With returns a copy with another outcome.
func (e *Error) With(outcome Outcome) *Error {
	changed := *e
	changed.Outcome = outcome
	return &changed
}

// Passing returns a copy that says that the same call may work a little later.
func (e *Error) Passing() *Error {
	passing := *e
	passing.Retryable = true
	return &passing
}

// Explain returns a copy with more lines of detail.
func (e *Error) Explain(detail string) *Error {
	explained := *e
	if explained.Detail != "" && detail != "" {
		explained.Detail += "\n"
	}
	explained.Detail += detail
	return &explained
}

func (e *Error) Error() string {
	text := e.Cause
	if e.Next != "" {
		text += "; " + e.Next
	}
	if e.Detail != "" {
		text += "\n" + e.Detail
	}
	return text
}

// From gives any error a code. Nothing is known of what an untyped error left behind.
func From(err error) *Error {
	if typed, ok := errors.AsType[*Error](err); ok {
		return typed
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "the deadline passed").Hint("raise --timeout-ms").With(Unknown)
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "cancelled").With(Unknown)
	}
	return New(Internal, "%v", err).Hint("run `tabrail doctor`").With(Unknown)
}

// Is reports whether err carries one of the codes.
func Is(err error, codes ...Code) bool {
	typed, ok := errors.AsType[*Error](err)
	for _, code := range codes {
		if ok && typed.Code == code {
			return true
		}
	}
	return false
}
