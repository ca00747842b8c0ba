// Package page calls the page script in each frame of a tab, and puts the frames' answers together.
package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/journal"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/tab"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

// Closed shadow roots nest, and each level is found by one more question.
const mostQuestions = 6

// Refs gives out a session's ref numbers.
type Refs interface {
	// Take reserves numbers, which the session will never give out again, and returns the first.
	Take(ctx context.Context, count int) (int, error)
	// Explain says what is known of a ref that no frame of the tab has, and its role and name if those are.
	Explain(tabID string, number int) (failure *fault.Error, role, name string)
}

// Page is the documents of one tab. Only the holder of the tab's lock may use it.
type Page struct {
	Tab     *tab.Tab
	refs    Refs
	focused bool
	// supplied is the target that has been given the script for its documents to come.
	supplied cdp.Target
	// progress is what a snapshot had shown, by the command that continues it.
	progress map[string]view.Progress

	mu     sync.Mutex
	frames map[string]*Frame
	// glimpses counts the changes of the frames' signs.
	glimpses int
}

// Frame is the main frame or an iframe.
type Frame struct {
	ID string
	// Parent is nil for the main frame.
	Parent *Frame

	page  *Page
	world *world
	// touched frames have been called since the last Finish; told ones have reported their changes.
	touched, answered, told bool
	// reported are the changes that came with the last answer, if they did.
	reported *answer
	// shown frames have appeared in a reply.
	shown bool
	// glimpse is guarded by the page's mutex.
	glimpse glimpse
}

// New returns the page of a tab.
func New(t *tab.Tab, refs Refs) *Page {
	return &Page{Tab: t, refs: refs, progress: map[string]view.Progress{}, frames: map[string]*Frame{}}
}

// Main returns the main frame.
func (p *Page) Main() *Frame { return p.frame(string(p.Tab.TargetID), nil) }

// Child returns a frame that the script has named.
func (f *Frame) Child(id string) *Frame { return f.page.frame(id, f) }

func (p *Page) frame(id string, parent *Frame) *Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.frames[id] == nil {
		p.frames[id] = &Frame{ID: id, Parent: parent, page: p}
	}
	return p.frames[id]
}

// Target is the CDP target whose process runs the frame.
func (f *Frame) Target() cdp.Target {
	if f.Parent == nil {
		return f.page.Tab.Main
	}
	if target, own := f.page.Tab.TargetOf(f.ID); own {
		return target
	}
	return f.Parent.Target()
}

// Options are the arguments of a method of the script.
type Options map[string]any

// Refusal is a reason, found in the page, why an operation cannot be done.
type Refusal struct {
	Failure *fault.Error
	// MayPass reasons are worth waiting out.
	MayPass bool
}

func (r *Refusal) Error() string { return r.Failure.Error() }
func (r *Refusal) Unwrap() error { return r.Failure }

// ErrReplaced means that the frame's document has gone, and with it what the script knew of the running action.
var ErrReplaced = errors.New("the frame's document was replaced")

// answer is what every method of js/api.js returns.
type answer struct {
	Value jsonv2.Value `json:"value"`
	// Outcome is what settling has found.
	Outcome jsonv2.Value `json:"outcome"`
	// Lines, Before, Passing and Notes are encoded lines.
	Lines   string `json:"lines"`
	Before  string `json:"before"`
	Passing string `json:"passing"`
	Notes   string `json:"notes"`
	// Frames are the ids of the child frames, one for each frame line.
	Frames []string `json:"frames"`
	// Signs come with a look, and with changes that may have made or ended a wall.
	Signs string `json:"signs"`
	// Locator describes the element that the call was aimed at.
	Locator *ops.Locator `json:"locator"`
	// Debuts counts the refs that are shown for the first time and have no number yet.
	Debuts int `json:"debuts"`
	Fail   *struct {
		Code    fault.Code `json:"code"`
		Cause   string     `json:"cause"`
		Next    string     `json:"next"`
		MayPass bool       `json:"mayPass"`
	} `json:"fail"`
	Question  string `json:"question"`
	Elsewhere bool   `json:"elsewhere"`
	Outdated  bool   `json:"outdated"`
}

func (a *answer) decode(result any) error {
	if result == nil || a.Value == nil {
		return nil
	}
	return cdp.Unmarshal(a.Value, result)
}

// Call runs a method in the frame's present document.
func (f *Frame) Call(ctx context.Context, method string, options Options, result any) error {
	a, err := f.ask(ctx, method, options)
	if err != nil {
		return err
	}
	return a.decode(result)
}

// Continue runs a method that carries on from an earlier one. It fails with ErrReplaced in another document.
func (f *Frame) Continue(ctx context.Context, method string, options Options, result any) error {
	if !f.entered() {
		return ErrReplaced
	}
	a, err := f.converse(ctx, method, options)
	if err != nil {
		return err
	}
	return a.decode(result)
}

// Settle waits until the frame's document is quiet, and decodes how the input fared even if the expectation is not met.
// With the option "report", the changes come along, and the next call of Changes costs nothing.
func (f *Frame) Settle(ctx context.Context, options Options, outcome any) (replaced bool, err error) {
	var a *answer
	if err = ErrReplaced; f.entered() {
		a, err = f.converse(ctx, "settle", options)
	}
	if replaced = errors.Is(err, ErrReplaced); replaced {
		f = f.page.Main()
		delete(options, "expected")
		delete(options, "releases")
		a, err = f.ask(ctx, "settle", options)
	}
	if a == nil || a.Outcome == nil {
		return replaced, err
	}
	if options["report"] == true {
		f.reported = a
	}
	return replaced, errors.Join(err, cdp.Unmarshal(a.Outcome, outcome))
}

// Tell runs a method without waiting for it.
func (f *Frame) Tell(method string, options Options) {
	if f.world != nil {
		f.tell("call", value([]any{method, options, Options{}}))
	}
}

// InputEnder returns a function, for any goroutine, that ends a Settle's wait for input. It is nil in another document.
func (f *Frame) InputEnder() func() {
	if !f.entered() {
		return nil
	}
	target, command := f.world.target, cdp.With(runtime.CallFunctionOn, f.callParams("endInput"))
	return func() { target.Send(command) }
}

func (f *Frame) ask(ctx context.Context, method string, options Options) (a *answer, err error) {
	for range 4 {
		if err = f.enter(ctx); err == nil {
			a, err = f.converse(ctx, method, options)
		}
		if !errors.Is(err, ErrReplaced) {
			break
		}
	}
	return a, err
}

// converse calls a method, and again after each question that the script needs the debugger to answer.
func (f *Frame) converse(ctx context.Context, method string, options Options) (*answer, error) {
	f.touched, f.reported = true, nil
	if options == nil {
		options = Options{}
	}
	mayAsk := map[string]bool{"listeners": options["heard"] == nil, "nodes": true}
	for round := 1; ; round++ {
		var a answer
		err := f.invoke(ctx, "call", &a, value([]any{method, options, mayAsk, f.world.ending.take()}))
		switch {
		case err != nil:
			return nil, err
		case a.Outdated:
			f.world = nil
			return nil, ErrReplaced
		case a.Question == "listeners":
			mayAsk["listeners"] = false
			if err = f.findDocument(ctx); err == nil {
				_, err = f.hear(ctx, f.askListeners())
			}
		case a.Question == "nodes":
			mayAsk["nodes"], err = round < mostQuestions, f.examine(ctx)
		default:
			f.answered = true
			f.keepSigns(&a)
			if target, aimed := options["target"].(Target); aimed && a.Locator != nil {
				journal.Found(ctx, target.written, *a.Locator)
			}
			return &a, f.conclude(ctx, &a)
		}
		if err != nil {
			return nil, err
		}
	}
}

// conclude numbers an answer's new refs, and returns its refusal if it is one.
func (f *Frame) conclude(ctx context.Context, a *answer) error {
	if a.Debuts > 0 {
		first, err := f.page.refs.Take(ctx, a.Debuts)
		if err != nil {
			return err
		}
		f.tell("number", value(first))
		// A ref that the agent has been shown must outlive a crash of anything between here and the browser.
		if err := f.awaitDelivery(ctx); errors.Is(err, cdp.ErrLost) {
			return err
		}
		texts := []*string{&a.Lines, &a.Before, &a.Notes}
		if a.Fail != nil {
			texts = append(texts, &a.Fail.Cause, &a.Fail.Next)
		}
		for _, text := range texts {
			*text = markup.Number(*text, first)
		}
	}
	if a.Fail == nil {
		return nil
	}
	failure := fault.New(a.Fail.Code, "%s", markup.Render(a.Fail.Cause)).Hint("%s", markup.Render(a.Fail.Next))
	return &Refusal{Failure: failure, MayPass: a.Fail.MayPass}
}

// Held returns the debugger's handle on the element that the last step has found.
func (f *Frame) Held(ctx context.Context) (runtime.RemoteObjectID, error) {
	held, err := f.run(ctx, f.callParams("held"))
	if err != nil {
		return "", err
	}
	return held.ObjectID, nil
}

// Finish ends an operation in every frame that it touched. If told, the changes that were asked for count as seen.
func (p *Page) Finish(told bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, f := range p.frames {
		if f.touched && f.world != nil {
			f.finish(told && f.told, told)
		}
		f.touched, f.answered, f.told, f.reported = false, false, false, nil
		if f.world == nil && f.Parent != nil && !f.shown {
			delete(p.frames, id)
		}
	}
}

// Answered returns the frames that have answered the running operation.
func (p *Page) Answered() []*Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	var answered []*Frame
	for _, f := range p.frames {
		if f.answered {
			answered = append(answered, f)
		}
	}
	return answered
}

func scriptError(details *runtime.ExceptionDetails) error {
	text := details.Text
	if details.Exception != nil {
		text = details.Exception.Description
	}
	return fmt.Errorf("tabrail's page script failed: %s", markup.Inline(strings.TrimSpace(text), 500))
}
