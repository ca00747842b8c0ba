package session

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/extract"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/act"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

const (
	// So many unfinished texts are kept. A cursor into an older one holds as long as its page has not changed.
	keptTexts = 16
	// What the line that says how to go on, or the fields around the JSON blocks, may take of the budget.
	readFooterRoom = 220
	cursorForm     = "%x-%d-%d"
)

// pageText is one reading of a page. All the pages of a long answer are cut from it.
type pageText struct {
	extract.Document
	session string
	// sum tells it from a reading of other content or with other options.
	sum     uint32
	place   page.Place
	format  string
	caveats string
}

// reader serves `read`, and keeps the texts that have pages left.
type reader struct {
	mu   sync.Mutex
	kept []*pageText
}

func (r *reader) read(ctx context.Context, stage act.Stage, in ops.ReadIn) (out ops.ReadOut, err error) {
	began := time.Now()
	var sum uint32
	var from extract.Position
	if in.Cursor != "" {
		if _, err := fmt.Sscanf(in.Cursor, cursorForm, &sum, &from.Block, &from.Offset); err != nil {
			return out, ops.Read.Misuse("%s is not a cursor of read", markup.Quote(in.Cursor, 40))
		}
	}
	session := bus.CallerOf(ctx).Session
	text := r.recall(session, sum)
	if text == nil {
		if text, err = readPage(ctx, stage.Page, in); err != nil {
			return out, err
		}
		text.session = session
	}
	if in.Cursor != "" && (text.sum != sum || !text.Has(from)) {
		return out, fault.New(fault.StaleCursor, "the text that the cursor points into is gone, and the page now reads differently").Hint("read it again without --cursor")
	}
	budget := cmp.Or(in.MaxChars, stage.Budget)
	if in.All {
		budget = math.MaxInt32
	}
	if out = text.page(from, budget); out.Truncated {
		r.keep(text)
	}
	out.TargetID, out.Warnings, out.TimingMs = stage.Page.Tab.ID, stage.Page.Tab.TakeNotes(ctx), time.Since(began).Milliseconds()
	return out, nil
}

func (r *reader) recall(session string, sum uint32) *pageText {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range r.kept {
		if text.session == session && text.sum == sum {
			return text
		}
	}
	return nil
}

func (r *reader) keep(text *pageText) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = slices.DeleteFunc(r.kept, func(old *pageText) bool { return old.session == text.session && old.sum == text.sum })
	r.kept = slices.Insert(r.kept[:min(len(r.kept), keptTexts-1)], 0, text)
}

func readPage(ctx context.Context, p *page.Page, in ops.ReadIn) (*pageText, error) {
	within, err := optionalTarget(in.Ref)
	if err != nil {
		return nil, err
	}
	var content page.Content
	err = act.Patiently(ctx, func() (err error) {
		content, err = p.Content(ctx, within)
		return err
	})
	if err != nil {
		return nil, err
	}
	text := &pageText{place: content.Place, format: in.Format}
	main := within == nil && !in.FullPage && !content.Modal
	text.Document, err = extract.HTML(content.HTML, extract.Options{Main: main, Markdown: in.Format == "markdown", NoLinks: in.NoLinks, Text: markup.Value, URL: secrets.Hide})
	if err != nil {
		return nil, fault.New(fault.TooLarge, "%v", err).Hint("read one element of the page, or take a snapshot")
	}
	sum := fnv.New32a()
	_, _ = fmt.Fprint(sum, in.Format, main, in.NoLinks, content.URL, content.HTML)
	text.sum = max(sum.Sum32(), 1)
	caveats := []string{content.Caveats(len(text.Blocks) == 0)}
	if text.Narrowed {
		caveats = append(caveats, view.Elision+" main content only; --full-page adds the rest")
	}
	if content.Silent > 0 {
		caveats = append(caveats, fmt.Sprintf("%s frames left out because they do not answer: %d", view.Elision, content.Silent))
	}
	text.caveats = strings.TrimSpace(strings.Join(caveats, "\n"))
	return text, nil
}

func (t *pageText) page(from extract.Position, budget int) ops.ReadOut {
	out := ops.ReadOut{URL: t.place.Address(), Title: markup.Inline(t.place.Title, 200), Header: t.place.Header(), Footer: t.caveats}
	room := max(budget-utf8.RuneCountInString(out.Header+out.Footer)-readFooterRoom, budget/3)
	var texts []string
	var next *extract.Position
	if t.format == "json" {
		texts, next = t.Page(from, room, func(block extract.Block) string { return ops.Compact(block) })
		out.Blocks = []byte("[" + strings.Join(texts, ",") + "]")
	} else {
		show := extract.Block.Markdown
		if t.format == "text" {
			show = extract.Block.Plain
		}
		texts, next = t.Page(from, room, func(block extract.Block) string { return defused(show(block)) })
		out.Content = strings.Join(texts, "\n\n")
	}
	if next != nil {
		out.Truncated, out.NextCursor = true, fmt.Sprintf(cursorForm, t.sum, next.Block, next.Offset)
		out.Footer = strings.TrimSpace(fmt.Sprintf("%s more: `read --cursor %s` goes on\n%s", view.Elision, out.NextCursor, out.Footer))
	}
	return out
}

// defused escapes the lines that could pass for tabrail's own. Those that start with a dash, a plus or a tilde
// are lists and code: `read` reports no changes for them to be taken for.
func defused(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.IndexAny(strings.TrimLeft(line, " \t"), "-+~") != 0 {
			lines[i] = markup.Line(line)
		}
	}
	return strings.Join(lines, "\n")
}
