package session

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/act"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/tab"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

func snapshot(ctx context.Context, stage act.Stage, in ops.SnapshotIn) (out ops.SnapshotOut, err error) {
	began := time.Now()
	request := page.Request{Budget: cmp.Or(in.MaxChars, stage.Budget), ControlsOnly: in.Interactive || in.Mode == "actionables", Cursor: in.Cursor}
	if in.All {
		request.Budget = 0
	}
	if request.Within, err = optionalTarget(in.Ref); err != nil {
		return out, err
	}
	switch {
	case in.All && in.Cursor != "":
		return out, ops.Snapshot.Misuse("--all shows the whole page, so there is no --cursor to go on from")
	case in.Diff && (in.Cursor != "" || in.Ref != "" || request.ControlsOnly):
		return out, ops.Snapshot.Misuse("--diff covers the whole page, and takes no --cursor, --ref or -i")
	case in.Diff:
		out, err = changesSinceLastReply(ctx, stage.Page, request.Budget)
	default:
		err = act.Patiently(ctx, func() (err error) {
			out, err = stage.Page.Snapshot(ctx, request)
			return err
		})
	}
	if err == nil {
		out.TargetID, out.Warnings, out.TimingMs = stage.Page.Tab.ID, append(out.Warnings, stage.Page.Tab.TakeNotes(ctx)...), time.Since(began).Milliseconds()
	}
	return out, err
}

func changesSinceLastReply(ctx context.Context, p *page.Page, budget int) (ops.SnapshotOut, error) {
	difference, err := p.Changes(ctx)
	out := ops.SnapshotOut{URL: difference.Address(), Title: difference.Title, Changes: difference.Changes, Warnings: difference.Notes}
	if budget > 0 {
		out.Changes, out.Footer = view.Trim(difference.Changes, budget)
	}
	out.Content, out.Truncated = cmp.Or(ops.ChangeLines(out.Changes), ops.NoChange), out.Footer != ""
	return out, err
}

// review reports an open dialog, where other looks fail on one.
func review(ctx context.Context, b *browsing, in ops.ReviewIn) (out ops.ReviewOut, err error) {
	t, err := b.tabs.Find(in.TargetID)
	if err != nil {
		return out, err
	}
	if out.Meta.Dialog = dialogOf(t); out.Meta.Dialog.Open {
		place := b.placeOf(ctx, t)
		out.SnapshotOut = ops.SnapshotOut{
			TargetID: t.ID, URL: place.Address(), Title: place.Title, Header: place.Header(),
			Warnings: []string{tab.DescribeDialog(&out.Meta.Dialog) + "; " + tab.DialogAdvice(&out.Meta.Dialog)},
		}
	} else {
		out.SnapshotOut, err = on(ctx, b, t, func(stage act.Stage) (ops.SnapshotOut, error) {
			return act.Read(ctx, stage, func(ctx context.Context) (ops.SnapshotOut, error) {
				return snapshot(ctx, stage, ops.SnapshotIn{Interactive: true, Paging: in.Paging})
			})
		})
	}
	out.SessionID, out.Mode = b.session.name, b.mode
	return out, err
}
