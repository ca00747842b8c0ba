package session

import (
	"context"
	"os"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/act"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

// optionalTarget returns nil for no target.
func optionalTarget(written string) (*page.Target, error) {
	if written == "" {
		return nil, nil
	}
	target, err := page.ParseTarget(written)
	return &target, err
}

func onElement(work func(page.Target) act.Work) func(ops.ElementIn) (act.Work, error) {
	return func(in ops.ElementIn) (act.Work, error) {
		target, err := page.ParseTarget(in.Ref)
		return work(target), err
	}
}

func checking(wanted bool) func(ops.ElementIn) (act.Work, error) {
	return onElement(func(target page.Target) act.Work { return act.Check(target, wanted) })
}

func click(in ops.ClickIn) (act.Work, error) {
	target, err := page.ParseTarget(in.Ref)
	return act.Click(target, in.Button, in.Double), err
}

func fill(in ops.FillIn) (act.Work, error) {
	fields := in.Fields
	if in.Ref != "" && in.Text != nil {
		fields = append([]ops.Field{{Ref: in.Ref, Text: *in.Text}}, fields...)
	} else if in.Ref != "" || in.Text != nil || len(fields) == 0 {
		return nil, ops.Fill.Misuse(`fill needs a field and its text; "" clears one`)
	}
	entries := make([]act.Entry, len(fields))
	for i, field := range fields {
		target, err := page.ParseTarget(field.Ref)
		if err != nil && i > 0 {
			return nil, fault.From(err).Hint("put text with spaces in quotes")
		} else if err != nil {
			return nil, err
		}
		entries[i] = act.Entry{Target: target, Text: field.Text}
	}
	return act.Fill(entries), nil
}

func typeText(in ops.TypeIn) (act.Work, error) {
	target, err := page.ParseTarget(in.Ref)
	return act.Type(target, in.Text, in.Clear, in.Submit), err
}

func press(in ops.PressIn) (act.Work, error) {
	target, err := optionalTarget(in.Ref)
	return act.Press(target, in.Key), err
}

func selectOptions(in ops.SelectIn) (act.Work, error) {
	var wishes []act.Wish
	for _, label := range in.Labels {
		wishes = append(wishes, act.Wish{Text: label})
	}
	for _, value := range in.Values {
		wishes = append(wishes, act.Wish{Text: value, ByValue: true})
	}
	if len(wishes) == 0 {
		return nil, ops.Select.Misuse("select needs the label of an option")
	}
	target, err := page.ParseTarget(in.Ref)
	return act.Select(target, wishes), err
}

func drag(in ops.DragIn) (act.Work, error) {
	source, err := page.ParseTarget(in.Ref)
	if err != nil {
		return nil, err
	}
	destination, err := page.ParseTarget(in.To)
	return act.Drag(source, destination), err
}

func scroll(in ops.ScrollIn) (act.Work, error) {
	move := act.Move{DX: in.DX, DY: in.DY, To: in.To, Until: in.Until}
	if move == (act.Move{}) {
		return nil, ops.Scroll.Misuse("scroll needs --dy, --dx, --to or --until")
	}
	target, err := optionalTarget(in.Ref)
	return act.Scroll(target, move), err
}

func upload(ctx context.Context, stage act.Stage, in ops.UploadIn) (out ops.UploadOut, err error) {
	target, err := page.ParseTarget(in.Ref)
	if err != nil {
		return out, err
	}
	if len(in.Files) == 0 {
		return out, ops.Upload.Misuse("upload needs a file")
	}
	if in.Files, err = fetch(ctx, in.Files); err != nil {
		return out, err
	}
	// Chrome takes any path, and the page then gets an empty file.
	for _, path := range in.Files {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return out, fault.New(fault.BadFile, "%s is not a file", path).Hint("check the path")
		}
	}
	out.FileCount = len(in.Files)
	out.ActionOut, err = act.Perform(ctx, stage, act.Upload(target, in.Files, &out.Mode))
	return out, err
}

func dialogOf(t *tab.Tab) ops.DialogState {
	if open := t.State().Dialog; open != nil {
		return *open
	}
	return ops.DialogState{}
}

func dialog(ctx context.Context, b *browsing, in ops.DialogIn) (out ops.DialogOut, err error) {
	t, err := b.tabs.Find(in.TargetID)
	if err != nil {
		return out, err
	}
	if in.Action == "status" {
		if out.Dialog, out.Content = dialogOf(t), "no dialog is open"; out.Dialog.Open {
			out.Content = tab.DescribeDialog(&out.Dialog) + "; " + tab.DialogAdvice(&out.Dialog)
		}
		return out, nil
	}
	answered, err := act.AnswerDialog(ctx, t, in.Action == "accept", in.PromptText)
	if err != nil {
		return out, err
	}
	out.ActionOut, err = on(ctx, b, t, func(stage act.Stage) (ops.ActionOut, error) { return answered.Reply(ctx, stage) })
	out.Dialog, out.Handled = dialogOf(t), true
	return out, err
}

func pointerMove(in ops.PointerMoveIn) (act.Work, error) {
	return act.MovePointer(act.Point{X: in.X, Y: in.Y}, in.Steps), nil
}

func pointerButton(down bool) func(ops.PointerButtonIn) (act.Work, error) {
	return func(in ops.PointerButtonIn) (act.Work, error) {
		return act.SetButton(act.Point{X: in.X, Y: in.Y}, in.Button, in.ClickCount, down), nil
	}
}

func pointerDrag(in ops.PointerDragIn) (act.Work, error) {
	return act.DragPointer(act.Point{X: in.FromX, Y: in.FromY}, act.Point{X: in.ToX, Y: in.ToY}, in.Steps), nil
}
