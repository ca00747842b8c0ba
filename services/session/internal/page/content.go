package page

import (
	"context"
	"errors"
	"strings"
)

// frameMark stands for a child frame in the script's HTML, as in js/content.js.
const frameMark = "\x01"

// Content is what a person can see, as plain HTML with the frames in their places.
type Content struct {
	Sight
	HTML string `json:"html"`
	// Silent counts the frames that did not answer.
	Silent int `json:"-"`
}

// Content copies the page, or one element of it.
func (p *Page) Content(ctx context.Context, within *Target) (Content, error) {
	f := p.Main()
	var a *answer
	var err error
	if within != nil {
		f, a, err = p.find(ctx, *within, "content", nil)
	} else {
		a, err = f.ask(ctx, "content", nil)
	}
	if err != nil {
		return Content{}, err
	}
	return f.withFrames(ctx, a)
}

func (f *Frame) withFrames(ctx context.Context, a *answer) (content Content, err error) {
	if err := a.decode(&content); err != nil || len(a.Frames) == 0 {
		return content, err
	}
	inner, errs := make([]Content, len(a.Frames)), make([]error, len(a.Frames))
	f.eachChild(a, func(i int, child *Frame) {
		var a *answer
		if a, errs[i] = child.askBriefly(ctx, "content", nil); errs[i] == nil {
			inner[i], errs[i] = child.withFrames(ctx, a)
		}
	})
	var whole strings.Builder
	rest := content.HTML
	for i, child := range inner {
		if errors.Is(errs[i], errNoAnswer) {
			content.Silent++
		} else if errs[i] != nil {
			return content, errs[i]
		}
		before, after, _ := strings.Cut(rest, frameMark)
		whole.WriteString(before + child.HTML)
		rest, content.Silent, content.Virtual = after, content.Silent+child.Silent, content.Virtual || child.Virtual
	}
	content.HTML = whole.String() + rest
	return content, nil
}
