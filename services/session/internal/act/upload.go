package act

import (
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const chooserLimit = time.Second

// HoldChoosers is the command that keeps file choosers from opening, or lets them open again.
func HoldChoosers(hold bool) cdp.Command {
	return cdp.With(cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: hold})
}

// Upload gives files to a target, and says through mode in which way it took them.
func Upload(target page.Target, files []string, mode *string) Work {
	return func(ctx context.Context, a *Action) error {
		var way struct {
			Direct  bool `json:"direct"`
			TryDrop bool `json:"tryDrop"`
		}
		if err := Patiently(ctx, func() error { return a.find(ctx, target, "files", page.Options{"count": len(files)}, &way) }); err != nil {
			return err
		}
		if way.Direct {
			*mode = "direct_input"
			input, err := a.frame.Held(ctx)
			if err != nil {
				return err
			}
			return a.setFiles(ctx, a.frame.Target(), dom.SetFileInputFilesParams{Files: files, ObjectID: input})
		}
		if way.TryDrop {
			*mode = "drop"
			if dropped, err := a.dropFiles(ctx, target, files); dropped || err != nil {
				return err
			}
		}
		*mode = "file_chooser"
		return a.answerChooser(ctx, target, files)
	}
}

func (a *Action) setFiles(ctx context.Context, target cdp.Target, params dom.SetFileInputFilesParams) error {
	input, err := cdp.Call(ctx, target, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: params.ObjectID, BackendNodeID: params.BackendNodeID, Depth: new(int64(0))})
	if err != nil {
		return err
	}
	for attribute := range slices.Chunk(input.Node.Attributes, 2) {
		if attribute[0] == "webkitdirectory" { // Chrome would take each file for an empty folder
			return fault.New(fault.WrongKind, "the input takes a whole folder, and upload gives only files").Hint("look for one that takes files, or for a drop zone")
		}
	}
	a.begin()
	_, err = cdp.Call(ctx, target, dom.SetFileInputFiles, params)
	return err
}

func (a *Action) answerChooser(ctx context.Context, target page.Target, files []string) error {
	if holder := a.frame.Target(); !a.HoldsChoosers {
		defer holder.Send(HoldChoosers(false))
		if err := holder.Batch(ctx, HoldChoosers(true)); err != nil {
			return err
		}
	}
	a.rest = "the files were chosen"
	if err := a.click(ctx, target, "left", 1); err != nil {
		return err
	}
	a.done = []string{"clicked " + target.String()}
	if !a.tab.Await(ctx, chooserLimit, func(s tab.State) bool { return s.Chooser != nil }) {
		return fault.New(fault.WrongKind, "%s neither opens a file chooser nor takes dropped files", target).Hint("choose the file input, its label or its button")
	}
	chooser := a.tab.State().Chooser
	a.tab.Update(func(s *tab.State) { s.Chooser = nil })
	if len(files) > 1 && !chooser.Multiple {
		return fault.New(fault.BadValue, "%s takes one file, not %d", target, len(files)).Hint("upload one")
	}
	a.rest = ""
	return a.setFiles(ctx, chooser.Target, dom.SetFileInputFilesParams{Files: files, BackendNodeID: chooser.Input})
}
