package act

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
)

// A field is filled key by key only if it refuses the text as a whole, and the text is no longer than this.
const mostStrokes = 2000

// field is the script's answer when it has focused an element.
type field struct {
	aimed
	Kind string `json:"kind"`
	// Picked is the value that a date or the like has been given, and Was the value before.
	Picked      *string `json:"picked"`
	Was         string  `json:"was"`
	Focused     bool    `json:"focused"`
	CaretPlaced bool    `json:"caretPlaced"`
	Suggests    bool    `json:"suggests"`
	WantsKeys   bool    `json:"wantsKeys"`
	Secret      bool    `json:"secret"`
}

// enter focuses a field that a person could reach, with the guard standing over it.
func (a *Action) enter(ctx context.Context, target page.Target, options page.Options) (f field, err error) {
	err = Patiently(ctx, func() error {
		f = field{}
		sent := a.sent
		err := a.change(func() error { return a.find(ctx, target, "enter", options, &f) })
		if err != nil || f.Focused {
			return err
		}
		if a.sent = sent; f.Points == nil {
			return nil // it takes its value in another way
		}
		if _, err := a.carry(ctx, f.aimed, nil); err != nil {
			return err
		}
		focusing := page.Options{"replace": options["replace"], "anything": options["anything"]}
		if f.Picked != nil {
			focusing["picked"] = *f.Picked
		}
		return a.change(func() error { return a.frame.Continue(ctx, "focus", focusing, &f) })
	})
	if f.Suggests && a.timers == actionTimers {
		a.timers = suggestionTimers
	}
	return f, err
}

// strike sends keys, one stroke at a time, and waits for the page.
func (a *Action) strike(ctx context.Context, strokes ...[]cdp.Command) error {
	seen, err := a.strikeEach(ctx, strokes)
	switch {
	case err == nil && seen.Slipped:
		return fault.New(fault.NoEffect, "the page moved the focus to another control, so the rest of the keys were not typed").
			Hint("look at the page, and enter the text with fill").With(fault.Partial)
	case err != nil || seen.Arrived || len(strokes) == 0:
		return err
	case seen.Missed:
		return fault.New(fault.NoEffect, "the page moved the focus away before the first key, so none was typed").Hint("look at the page, and try again")
	}
	return errUnseen
}

func (a *Action) strikeEach(ctx context.Context, strokes [][]cdp.Command) (verdict, error) {
	if len(strokes) == 1 {
		return a.deliver(ctx, strokes[0])
	}
	rest := a.rest
	for i, stroke := range strokes {
		if a.rest = rest; i < len(strokes)-1 {
			a.rest = "all keys were typed"
		}
		if err := a.input(ctx, stroke...); err != nil {
			return verdict{}, err
		}
	}
	return a.settle(ctx)
}

// selecting returns the keys that select all of a field, where the script has not.
func (a *Action) selecting(f field) []cdp.Command {
	if f.CaretPlaced {
		return nil
	}
	return a.Keyboard.Press("ControlOrMeta+a")
}

// Entry is a value for a field.
type Entry struct {
	Target page.Target
	Text   string
}

// Fill replaces the values of fields, in order, and reads each back.
func Fill(entries []Entry) Work {
	return func(ctx context.Context, a *Action) error {
		for i, entry := range entries {
			// What the page does after a pause is waited for once, at the end.
			a.timers, a.rest = actionTimers, ""
			if i < len(entries)-1 {
				a.timers, a.rest = 0, fmt.Sprintf("%s was filled", entries[i+1].Target)
			}
			if err := a.fill(ctx, entry.Target, entry.Text); err != nil {
				return err
			}
			if a.rest != "" {
				a.done = append(a.done, "filled "+entry.Target.String())
			}
		}
		return nil
	}
}

func (a *Action) fill(ctx context.Context, target page.Target, text string) error {
	options := page.Options{"text": text, "replace": true}
	f, err := a.enter(ctx, target, options)
	if err != nil {
		return err
	}
	if f.Secret {
		secrets.Keep(text)
	}
	switch f.Kind {
	case "choice":
		return a.choose(ctx, target, []Wish{{Text: text}})
	case "slider":
		return a.slide(ctx, target, text)
	case "check":
		on := slices.Contains([]string{"true", "yes", "on", "1", "checked"}, strings.ToLower(text))
		if !on && !slices.Contains([]string{"false", "no", "off", "0", "unchecked", ""}, strings.ToLower(text)) {
			return fault.New(fault.BadValue, "%s is checked or not, and takes no text", target).Hint("give true or false, or use check")
		}
		return a.check(ctx, target, on)
	case "picked":
		if err := a.strike(ctx); err != nil {
			return err
		}
		return a.verify(ctx, page.Options{"value": *f.Picked})
	}

	if f.WantsKeys {
		return a.fillByKeys(ctx, f, text)
	}
	replacing := a.Keyboard.Insert(text)
	if text == "" {
		replacing = a.Keyboard.Press("Backspace")
	}
	a.expected = page.Options{"value": text}
	if err := a.strike(ctx, append(a.selecting(f), replacing...)); err != nil {
		return err
	}
	refused := a.unmet
	// A mask takes only keystrokes. It shows by leaving the field as it was, so nothing is entered twice.
	if !fault.Is(refused, fault.NoEffect) || len(text) > mostStrokes || strings.ContainsAny(text, "\r\n") || a.verify(ctx, page.Options{"differs": f.Was}) == nil {
		return refused
	}
	if f, err = a.enter(ctx, target, options); err != nil {
		return err
	}
	return a.fillByKeys(ctx, f, text)
}

func (a *Action) fillByKeys(ctx context.Context, f field, text string) error {
	a.expected = page.Options{"value": text}
	if err := a.strike(ctx, append(a.erasing(f), a.Keyboard.Strokes(text)...)...); err != nil {
		return err
	}
	return a.unmet
}

// erasing returns the keys that empty a field even if it takes one character back at a time.
func (a *Action) erasing(f field) [][]cdp.Command {
	strokes := [][]cdp.Command{a.selecting(f)}
	for range min(len([]rune(f.Was)), mostStrokes) {
		strokes = append(strokes, a.Keyboard.Press("Backspace"))
	}
	return strokes
}

// Type types after what a field holds, or in its place.
func Type(target page.Target, text string, replace, submit bool) Work {
	return func(ctx context.Context, a *Action) error {
		if submit {
			a.rest = "Enter was pressed"
		}
		if err := a.typeInto(ctx, target, text, replace); err != nil || !submit {
			return err
		}
		a.done, a.rest, a.timers = []string{"typed the text"}, "", actionTimers
		return a.press(ctx, a.Keyboard.Press("Enter"))
	}
}

func (a *Action) typeInto(ctx context.Context, target page.Target, text string, replace bool) error {
	if replace {
		timers := a.timers
		a.timers = 0
		if err := a.fill(ctx, target, ""); err != nil {
			return err
		}
		a.timers = timers
	}
	f, err := a.enter(ctx, target, nil)
	if err != nil {
		return err
	}
	if f.Secret {
		secrets.Keep(text)
	}
	strokes := a.Keyboard.Strokes(text)
	if !f.CaretPlaced && text != "" {
		strokes = append([][]cdp.Command{a.Keyboard.ToEnd()}, strokes...)
	}
	// A line break may send the text and leave the field as empty as it was.
	if err := a.strike(ctx, strokes...); err != nil || text == "" || strings.Contains(text, "\n") || f.Kind == "choice" {
		return err
	}
	return a.verify(ctx, page.Options{"differs": f.Was, "typed": text})
}

// Press presses a key or a combination, in an element if one is given and else wherever the focus is.
func Press(target *page.Target, chord string) Work {
	return func(ctx context.Context, a *Action) error {
		events, err := a.Keyboard.Chord(chord)
		if err != nil {
			return err
		}
		if target == nil {
			return a.press(ctx, events)
		}
		if _, err := a.enter(ctx, *target, page.Options{"anything": true}); err != nil {
			return err
		}
		a.timers = actionTimers
		return a.strike(ctx, events)
	}
}

func (a *Action) press(ctx context.Context, events []cdp.Command) error {
	if _, err := a.listen(ctx); err != nil {
		return err
	}
	return a.strike(ctx, events)
}

// listen has the guard stand in the frame that has the focus, and says what has it there.
func (a *Action) listen(ctx context.Context) (field, error) {
	for a.frame = a.Page.Main(); ; {
		var focus struct {
			field
			Frame string `json:"frame"`
		}
		if err := a.frame.Call(ctx, "listen", nil, &focus); err != nil || focus.Frame == "" {
			return focus.field, err
		}
		a.frame = a.frame.Child(focus.Frame)
	}
}

// slide moves an ARIA slider or spin button with the arrow keys.
func (a *Action) slide(ctx context.Context, target page.Target, text string) error {
	wanted, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return fault.New(fault.BadValue, "%s takes a number", target).Hint("give one within its range")
	}
	var slider struct {
		Now float64  `json:"now"`
		Min *float64 `json:"min"`
		Max *float64 `json:"max"`
	}
	read := func() error { return a.frame.Continue(ctx, "slider", nil, &slider) }
	if err := read(); err != nil {
		return err
	}
	if slider.Min != nil && wanted < *slider.Min || slider.Max != nil && wanted > *slider.Max {
		return fault.New(fault.BadValue, "%s does not reach %g", target, wanted).Hint("give a number within its range")
	}
	if _, err := a.enter(ctx, target, page.Options{"anything": true}); err != nil {
		return err
	}
	timers := a.timers
	a.timers = 0
	// The first press measures the step. A slider that runs the other way, or up and down, has other keys.
	for _, pair := range [][2]string{{"ArrowRight", "ArrowLeft"}, {"ArrowUp", "ArrowDown"}} {
		for step, round := 0.0, 0; slider.Now != wanted && round < 12; round++ {
			before, presses := slider.Now, 1
			if step != 0 {
				presses = min(int(math.Round(math.Abs(wanted-before)/step)), mostStrokes)
			}
			key := map[bool]string{true: pair[0], false: pair[1]}[wanted > before]
			if err := a.frame.Continue(ctx, "focus", page.Options{"anything": true}, nil); err != nil {
				return err
			}
			if err := errors.Join(a.strike(ctx, slices.Repeat([][]cdp.Command{a.Keyboard.Press(key)}, presses)...), read()); err != nil {
				return err
			}
			if slider.Now == before {
				break
			}
			if step = math.Abs(slider.Now-before) / float64(presses); (slider.Now > before) != (wanted > before) {
				pair[0], pair[1] = pair[1], pair[0]
			}
		}
	}
	a.timers, a.settled = timers, false
	return a.verify(ctx, page.Options{"slider": wanted})
}
