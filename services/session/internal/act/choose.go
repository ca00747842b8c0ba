package act

import (
	"context"
	"time"

	"github.com/tabrail/tabrail/services/session/internal/page"
)

// Wish names an option by its label, or first by its value.
type Wish struct {
	Text    string `json:"text"`
	ByValue bool   `json:"byValue"`
}

// Select chooses options in a native or ARIA list.
func Select(target page.Target, wishes []Wish) Work {
	return func(ctx context.Context, a *Action) error { return a.choose(ctx, target, wishes) }
}

type list struct {
	aimed
	Native bool     `json:"native"`
	Labels []string `json:"labels"`
	// Editable lists filter as one types. Already means that the wishes are chosen as it is.
	Editable bool `json:"editable"`
	Already  bool `json:"already"`
	// IsList means that the options are always there, with nothing to open.
	IsList bool `json:"isList"`
}

type option struct {
	Found  bool   `json:"found"`
	Label  string `json:"label"`
	Chosen bool   `json:"chosen"`
	// Open says that some options are visible, and Moved that the list was scrolled on.
	Open  bool `json:"open"`
	Moved bool `json:"moved"`
}

func (a *Action) choose(ctx context.Context, target page.Target, wishes []Wish) error {
	var l list
	err := Patiently(ctx, func() error {
		for options := (page.Options{"wishes": wishes}); ; options["cleared"] = true {
			l = list{}
			sent := a.sent
			if err := a.change(func() error { return a.find(ctx, target, "choose", options, &l) }); err != nil || l.Labels != nil {
				return err
			}
			if a.sent = sent; !l.Native {
				return nil
			}
			if _, err := a.carry(ctx, l.aimed, nil); err != nil {
				return err
			}
		}
	})
	if err != nil || l.Already {
		return err
	}
	if l.Native {
		if _, err := a.settle(ctx); err != nil {
			return err
		}
		return a.verify(ctx, page.Options{"chosen": l.Labels})
	}
	rest := a.rest
	for _, wish := range wishes {
		a.rest = "the option was chosen"
		found, err := a.seekOption(ctx, target, l, wish)
		if err != nil {
			return err
		}
		a.rest = rest
		if !found.Chosen {
			if err := a.click(ctx, page.Target{Held: true, Frame: a.frame}, "left", 1); err != nil {
				return err
			}
		}
		if err := a.verify(ctx, page.Options{"chosen": []string{found.Label}}); err != nil {
			return err
		}
	}
	return nil
}

// seekOption does what a person would to get an option on screen: open the list, type to filter it, scroll it.
func (a *Action) seekOption(ctx context.Context, target page.Target, l list, wish Wish) (o option, err error) {
	look := func(options page.Options) error {
		options["wish"], o = wish, option{}
		return a.frame.Continue(ctx, "option", options, &o)
	}
	await := func(limit time.Duration, met func() bool) error {
		for deadline := time.Now().Add(limit); ; {
			if err := look(page.Options{}); err != nil || met() || time.Now().After(deadline) {
				return err
			}
			if err := sleep(ctx, 20*time.Millisecond); err != nil {
				return err
			}
		}
	}
	if err := look(page.Options{}); err != nil || o.Found {
		return o, err
	}
	if !o.Open && !l.IsList {
		if err := a.click(ctx, target, "left", 1); err != nil {
			return o, err
		}
		if err := await(readyLimit, func() bool { return o.Open || l.Editable }); err != nil || o.Found {
			return o, err
		}
	}
	if l.Editable {
		if err := a.typeInto(ctx, target, wish.Text, true); err != nil {
			return o, err
		}
		if err := await(readyLimit, func() bool { return o.Found }); err != nil || o.Found {
			return o, err
		}
	}
	for seek := "top"; ; seek = "next" {
		if err := look(page.Options{"seek": seek}); err != nil || o.Found {
			return o, err
		}
		if !o.Moved {
			break
		}
		if err := a.nextFrame(ctx); err != nil {
			return o, err
		}
	}
	// The list is left open: the reply then shows what there is to choose from.
	err = look(page.Options{"insist": true})
	return o, err
}
