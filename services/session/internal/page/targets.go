package page

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

// Target names an element, as js/targets.js reads it.
type Target struct {
	Ref  int     `json:"ref,omitzero"`
	CSS  *string `json:"css,omitzero"`
	Text *string `json:"text,omitzero"`
	Role *string `json:"role,omitzero"`
	Name string  `json:"name,omitzero"`
	// Held is the element that the last step found in Frame.
	Held  bool   `json:"held,omitzero"`
	Frame *Frame `json:"-"`

	written string
}

func (t Target) String() string { return markup.Inline(t.written, 120) }

// ParseTarget reads a ref or a selector.
func ParseTarget(written string) (Target, error) {
	target := Target{written: written}
	kind, rest, _ := strings.Cut(written, "=")
	switch {
	case strings.TrimSpace(rest) == "":
	case kind == "css":
		target.CSS = &rest
		return target, nil
	case kind == "text":
		target.Text = &rest
		return target, nil
	case kind == "role":
		role, name, _ := strings.Cut(rest, ":")
		target.Role, target.Name = &role, name
		return target, nil
	}
	digits, isRef := strings.CutPrefix(strings.Trim(written, "@[] "), "r")
	if number, err := strconv.ParseUint(digits, 10, 31); isRef && err == nil && number > 0 {
		target.Ref = int(number)
		return target, nil
	}
	return target, fault.New(fault.Usage, "%s is not a target", markup.Quote(written, 80)).
		Hint("give a ref from a snapshot, such as r5, or css=…, text=… or role=button:Save")
}

// Find runs a method on a target, in whichever frame has it, and returns that frame.
func (p *Page) Find(ctx context.Context, target Target, method string, options Options, result any) (*Frame, error) {
	f, a, err := p.find(ctx, target, method, options)
	if err != nil {
		return f, err
	}
	return f, a.decode(result)
}

func (p *Page) find(ctx context.Context, target Target, method string, given Options) (*Frame, *answer, error) {
	options := Options{"target": target}
	maps.Copy(options, given)
	f := target.Frame
	if f == nil && target.Ref == 0 {
		var err error
		if f, err = p.onlyFrameWith(ctx, target); err != nil {
			return nil, nil, err
		}
	}
	if f != nil {
		a, err := f.ask(ctx, method, options)
		return f, a, err
	}
	someSilent := false
	for queue := []*Frame{p.Main()}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		a, err := f.askBriefly(ctx, method, options)
		if errors.Is(err, errNoAnswer) {
			someSilent = true
			continue
		}
		if err != nil || !a.Elsewhere {
			return f, a, err
		}
		queue = append(queue, f.children(a)...)
	}
	failure := p.unknownRef(ctx, target.Ref)
	if someSilent && failure.Code == fault.StaleRef {
		failure = failure.Explain("or it is in a frame that does not answer just now")
	}
	return nil, nil, failure
}

func (f *Frame) children(a *answer) []*Frame {
	var children []*Frame
	for _, id := range a.Frames {
		if id != "" {
			children = append(children, f.Child(id))
		}
	}
	return children
}

func (p *Page) unknownRef(ctx context.Context, number int) *fault.Error {
	failure, role, name := p.refs.Explain(p.Tab.ID, number)
	if role == "" {
		return failure
	}
	if a, err := p.Main().ask(ctx, "nearest", Options{"role": role, "name": name}); err == nil {
		if nearest := view.Parse(a.Lines)[0].Body(); nearest != "" {
			return failure.Hint("%s", nearest)
		}
	}
	return failure
}

// onlyFrameWith returns the frame that has the one element which a selector matches.
func (p *Page) onlyFrameWith(ctx context.Context, target Target) (*Frame, error) {
	var found *Frame
	var examples []string
	total := 0
	for queue := []*Frame{p.Main()}; len(queue) > 0; queue = queue[1:] {
		a, err := queue[0].askBriefly(ctx, "count", Options{"target": target})
		if errors.Is(err, errNoAnswer) {
			continue
		}
		var count int
		if err == nil {
			err = a.decode(&count)
		}
		if err != nil {
			return nil, err
		}
		if total += count; count > 0 {
			found = queue[0]
		}
		for _, line := range view.Parse(a.Lines) {
			examples = append(examples, line.Body())
		}
		queue = append(queue, queue[0].children(a)...)
	}
	switch total {
	case 1:
		return found, nil
	case 0:
		return nil, &Refusal{Failure: fault.New(fault.NoMatch, "nothing matches %s", target).Hint("take a snapshot and use a ref"), MayPass: true}
	}
	return nil, fault.New(fault.Ambiguous, "%d elements match %s", total, target).Hint("use a ref, or a narrower selector").
		Explain(strings.Join(examples[:min(5, len(examples))], "\n"))
}
