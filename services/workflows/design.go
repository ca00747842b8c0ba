package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/lookpath"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/workflows/internal/bundle"
	"github.com/tabrail/tabrail/services/workflows/internal/design"
	"github.com/tabrail/tabrail/services/workflows/internal/fetch"
	"github.com/tabrail/tabrail/services/workflows/internal/media"
	"github.com/tabrail/tabrail/services/workflows/internal/provider"
	"github.com/tabrail/tabrail/services/workflows/internal/scrape"
)

const (
	pinterest       = "social/pinterest"
	usualReferences = 5
	mostReferences  = 10
)

func (w *workflows) harvest(ctx context.Context, in ops.DesignIn) (ops.DesignOut, error) {
	in.Harvest = true
	return w.design(ctx, in)
}

// settle fills in what a run and a harvest do differently, and returns the pages that the user has named.
func (r *run) settle(in *ops.DesignIn) (named []hit, err error) {
	misuse := ops.DesignRun.Misuse
	if in.Harvest {
		misuse = ops.DesignHarvest.Misuse
		in.Mode, in.VisualEvidence = cmp.Or(in.Mode, "path"), cmp.Or(in.VisualEvidence, "required")
		in.MaxReferences = cmp.Or(in.MaxReferences, max(usualReferences, min(len(in.URLs), mostReferences)))
	}
	in.Mode, in.VisualEvidence, in.MaxReferences = cmp.Or(in.Mode, "compact"), cmp.Or(in.VisualEvidence, "off"), cmp.Or(in.MaxReferences, mostReferences)
	switch {
	case in.Query != "" && !in.Harvest:
		return nil, misuse("--query is for inspiredesign-harvest")
	case in.Query == "" && len(in.URLs) == 0:
		return nil, misuse("there is no reference: give --url, or --query in a harvest")
	}
	for _, address := range in.URLs {
		page, isAddress := r.direct(address)
		if !isAddress {
			return nil, misuse("--url takes an http or https address, not %.100q", address)
		}
		named = append(named, page)
	}
	return named, nil
}

func (w *workflows) design(ctx context.Context, in ops.DesignIn) (out ops.DesignOut, err error) {
	r, err := w.begin()
	if err != nil {
		return out, err
	}
	hits, err := r.settle(&in)
	if err != nil {
		return out, err
	}
	providers := r.providers.Defaults(provider.Web)
	if len(in.Providers) > 0 {
		if providers, err = r.providers.Named(in.Providers, ""); err != nil {
			return out, err
		}
	}
	needsPin := slices.Contains(providers.IDs(), pinterest) || slices.ContainsFunc(hits, func(h hit) bool { return design.IsPinterest(h.Address) })
	work, end, err := w.reach(ctx, r, in.Reach, needsPin)
	if err != nil {
		return out, err
	}
	defer end()
	b, err := bundle.New(bundleRoot(ctx, in.OutputDir), bundle.Design, in.TTLHours)
	if err != nil {
		return out, err
	}
	if in.Query != "" {
		found := r.searchAll(work, providers, in.Query, 2*in.MaxReferences)
		slices.SortStableFunc(found, func(a, b hit) int { return a.rank - b.rank })
		hits = append(hits, found...)
	}
	board := design.Board{Brief: in.Brief, References: r.study(work, design.Studio{Fetcher: r.fetcher, Bundle: b, Tools: r.mediaTools(ctx)}, hits, in)}
	board.Rank()
	r.tally()
	verdict, ready := r.judgeBoard(board, needsPin)
	told := telling{verdict, board.Highlights(), board.Report(verdict, r.meta), board.Write(b, verdict, r.meta)}
	b.Write("design.md", []byte(told.markdown))
	if out.Ready, out.ProductSuccess, out.ArtifactAuthority, out.EvidenceAuthority = ready, ready, "diagnostic_only", "diagnostic_only"; ready {
		out.ArtifactAuthority, out.EvidenceAuthority = "product_ready", board.Authority()
		b.WriteJSON("canvas-plan.request.json", board.Plan(b.Manifest.RunID))
	}
	if in.Mode == "json" {
		out.References = board.References
	}
	if out.Bundled, err = r.tell(b, in.Mode, told); err != nil {
		return out, err
	}
	return conclude(ctx, &out, &out.Bundled, verdict)
}

func (r *run) judgeBoard(board design.Board, needsPin bool) (verdict ops.Judgement, ready bool) {
	verdict = ops.Judgement{Status: ops.VerdictPass, Summary: bundle.Count(len(board.References), "reference") + " measured"}
	if len(board.References) == 0 {
		verdict = ops.Judgement{Status: ops.VerdictFail, Summary: "no reference could be measured"}
		verdict.Doubt(len(r.meta.Rejected) > 0, "left out: "+bundle.Reasons(r.meta.Rejected))
		return verdict, false
	}
	verdict.Doubt(needsPin && board.Authority() != "pin_media_ready", "no pin's own media was saved, so there is no plan")
	verdict.Doubt(slices.ContainsFunc(r.meta.Failures, func(f ops.ProviderFailure) bool { return f.PreservedTargetID != "" }), "a page waits at a wall, so there is no plan")
	ready = verdict.Status == ops.VerdictPass
	verdict.Doubt(len(r.meta.Failures) > 0, bundle.Count(len(r.meta.Failures), "fetch")+" failed")
	return verdict, ready
}

func (r *run) mediaTools(ctx context.Context) media.Tools {
	ffmpeg, ffprobe := lookpath.MediaTools(r.config, bus.CallerOf(ctx).Env["PATH"])
	return media.Tools{FFmpeg: ffmpeg, FFprobe: ffprobe}
}

// study takes the hits in turn, until enough of them have become references.
func (r *run) study(ctx context.Context, studio design.Studio, hits []hit, in ops.DesignIn) []design.Reference {
	seen, references := map[string]bool{}, []design.Reference{}
	hits = slices.DeleteFunc(hits, func(h hit) bool { again := seen[h.Key()]; seen[h.Key()] = true; return again })
	for len(hits) > 0 && len(references) < in.MaxReferences && ctx.Err() == nil {
		wanted := min(len(hits), in.MaxReferences-len(references))
		for _, ref := range each(hits[:wanted], func(h hit) *design.Reference { return r.reference(ctx, studio, h, in.VisualEvidence) }) {
			if ref != nil {
				references = append(references, *ref)
			}
		}
		hits = hits[wanted:]
	}
	for _, h := range hits {
		if h.FoundBy == "" {
			r.reject(h.String(), "", fmt.Sprintf("past the limit of %d references, or of the time", in.MaxReferences))
		}
	}
	return references
}

// reference opens a hit and saves its evidence. It returns nil if there is none that counts.
func (r *run) reference(ctx context.Context, studio design.Studio, h hit, visuals string) *design.Reference {
	address, isPin := design.PinAddress(h.Address)
	ref := &design.Reference{ID: idOf(address.Key()), URL: address.String()}
	var unfit error
	_, err := r.fetcher.Visit(ctx, address, func(ctx context.Context, tab fetch.Tab, page fetch.Page) {
		document := scrape.Parse(page, "")
		if ref.Name = cmp.Or(markup.Inline(r.clean(document.Title()), longestTitle), h.Title, ref.URL); isPin || design.IsPinterest(page.Address) {
			unfit = studio.TakePin(ctx, ref, document)
			return
		}
		if unfit = studio.Measure(ctx, ref, tab, r.clean); unfit != nil || visuals == "off" {
			return
		}
		if err := studio.Photograph(ctx, ref, tab); err != nil {
			if r.fail(ctx, h.provider, ref.URL, fetch.Within("the screenshot", err)); visuals == "required" {
				unfit = errors.New("a screenshot is required")
			}
		} else if err := studio.Film(ctx, ref, tab); err != nil {
			r.fail(ctx, h.provider, ref.URL, fetch.Within("the replay", err))
		}
	})
	switch {
	case err != nil:
		r.fail(ctx, h.provider, ref.URL, err)
	case unfit != nil:
		r.reject(ref.URL, ref.Name, fetch.ProblemOf(unfit).Message)
	default:
		r.say(ctx, "measured %s", ref.URL)
		return ref
	}
	return nil
}
