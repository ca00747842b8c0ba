package tab

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/services/internal/console"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
)

const (
	mostNotes   = 8
	longestNote = 240
	// What is looked at of a message before it is cut to a note.
	longestSource = 4000
	unreadWait    = 100 * time.Millisecond
	bodyWait      = 1500 * time.Millisecond
)

type note struct {
	text  string
	count int
	// body is a failed request whose answer says why.
	body *request
	// thrown is the latest exception among its repeats.
	thrown exception
}

// exception names one that may yet be revoked. Each process counts its own from 1.
type exception struct {
	from cdp.Target
	id   int64
}

// notes are what has happened since the last reply, with repeats folded and the excess only counted.
type notes struct {
	list    []note
	dropped int
}

// add returns the note that has the text, or nil if there is no room for it.
func (n *notes) add(text string, body *request) *note {
	at := slices.IndexFunc(n.list, func(old note) bool { return old.text == text })
	if at < 0 && len(n.list) == mostNotes {
		n.dropped++
		return nil
	}
	if at < 0 {
		at, n.list = len(n.list), append(n.list, note{text: text, body: body})
	}
	n.list[at].count++
	return &n.list[at]
}

// revoke takes back a rejection that the page has handled after all.
func (n *notes) revoke(handled exception) {
	if at := slices.IndexFunc(n.list, func(old note) bool { return old.thrown == handled }); at >= 0 {
		if n.list[at].count--; n.list[at].count == 0 {
			n.list = slices.Delete(n.list, at, at+1)
		}
	}
}

// ForgetNotes drops what the last page has logged.
func (t *Tab) ForgetNotes() { t.Update(func(*State) { t.takeOwnNotes() }) }

// takeOwnNotes tells the relay, which would otherwise repeat the console's errors to this service's successor.
func (t *Tab) takeOwnNotes() (own notes) {
	if own, t.notes = t.notes, own; len(own.list) > 0 {
		t.Main.Send(cdp.Told)
	}
	return own
}

// TakeNotes returns, once, the errors of the tab and the news of its session.
func (t *Tab) TakeNotes(ctx context.Context) []string {
	var own, news notes
	t.Update(func(*State) { own, news, t.set.news = t.takeOwnNotes(), t.set.news, notes{} })
	ctx, cancel := context.WithTimeout(ctx, bodyWait)
	defer cancel()
	var lines []string
	for _, n := range slices.Concat(news.list, own.list) {
		if n.body != nil {
			n.text = strings.TrimSpace(n.text + " " + t.excuse(ctx, n.body))
		}
		if n.text = secrets.Hide(n.text); n.count > 1 {
			n.text += fmt.Sprintf(" (%d times)", n.count)
		}
		lines = append(lines, n.text)
	}
	if dropped := own.dropped + news.dropped; dropped > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", dropped))
	}
	return lines
}

// excuse returns what a failed request answered. Chrome takes in a body that the page leaves unread a moment later.
func (t *Tab) excuse(ctx context.Context, r *request) string {
	t.Await(ctx, unreadWait, func(State) bool { return t.traffic.running[r.id] == nil })
	got, _ := cdp.Call(ctx, r.target, network.GetResponseBody, network.GetResponseBodyParams{RequestID: r.id})
	return excerpt(string(got.Body))
}

func excerpt(text string) string {
	text, _ = markup.Cut(text, longestSource)
	return markup.Inline(secrets.Hide(text), longestNote)
}

func (s *Set) consoleHandlers() []cdp.Handler {
	return []cdp.Handler{
		on(s, runtime.ConsoleAPICalled.Method, func(t *Tab, _ cdp.Target, event runtime.EventConsoleAPICalled) {
			if event.Type != "error" && event.Type != "assert" {
				return
			}
			t.notes.add("console.error: "+excerpt(console.Message(event.Args, console.Value)), nil)
		}).Only(`"type":"error"`, `"type":"assert"`),
		on(s, runtime.ExceptionThrown.Method, func(t *Tab, from cdp.Target, event runtime.EventExceptionThrown) {
			details := event.ExceptionDetails
			text := "uncaught " + DescribeException(details)
			if details.URL != "" {
				text += fmt.Sprintf(" (%s:%d)", markup.Inline(path.Base(relative(details.URL, "")), 60), details.LineNumber+1)
			}
			if added := t.notes.add(text, nil); added != nil {
				added.thrown = exception{from, details.ExceptionID}
			}
		}),
		on(s, runtime.ExceptionRevoked.Method, func(t *Tab, from cdp.Target, event runtime.EventExceptionRevoked) {
			t.notes.revoke(exception{from, event.ExceptionID})
		}),
	}
}

// DescribeException gives what was thrown in one line.
func DescribeException(details *runtime.ExceptionDetails) string {
	return excerpt(console.Exception(details, console.Value))
}
