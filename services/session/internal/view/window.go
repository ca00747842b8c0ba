package view

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// Elision stands where lines were left out.
	Elision = "…"
	// A hole this small costs little more than its mark.
	smallHole = 3
)

// Window is the part of a page that one answer shows.
type Window struct {
	Text string
	// Above and Below say whether lines remain unshown before and after the place where it stopped.
	Above, Below bool
	// Next is the index of the line to go on from.
	Next int
	// Shown lets a later window leave out what this one and its forerunners have shown.
	Shown Progress
}

// Truncated reports whether lines remain unshown.
func (w Window) Truncated() bool { return w.Above || w.Below }

// Progress remembers lines by their text, so that it holds when the page changes between two windows.
type Progress struct {
	lines []shownLine
	// last is where in lines the reading stopped.
	last int
}

type shownLine struct {
	index  int
	markup string
}

type chooser struct {
	lines []Line
	texts []string
	// earlier lines were shown by a forerunner, picked ones are shown now.
	earlier, picked []bool
	room            int
}

func newChooser(lines []Line, budget int) *chooser {
	lines = wrap(lines, max(budget/2, 40))
	return &chooser{lines: lines, texts: make([]string, len(lines)), earlier: make([]bool, len(lines)), picked: make([]bool, len(lines)), room: budget}
}

func (c *chooser) open(i int) bool { return !c.earlier[i] && !c.picked[i] }

// pick takes a line if there is room for it, with an elision if it starts a new run.
func (c *chooser) pick(i int) bool {
	if !c.open(i) {
		return true
	}
	if c.lines[i].Kind == Gap {
		return false
	}
	if c.texts[i] == "" {
		c.texts[i] = c.lines[i].String()
	}
	cost := utf8.RuneCountInString(c.texts[i]) + 1
	if joins := i > 0 && c.picked[i-1] || i+1 < len(c.lines) && c.picked[i+1]; !joins {
		cost += 2
	}
	// One line is always shown, or paging would not advance.
	if cost > c.room && slices.Contains(c.picked, true) {
		return false
	}
	c.picked[i], c.room = true, c.room-cost
	return true
}

// run picks lines from an index on, and returns the first that it could not.
func (c *chooser) run(from, step int) int {
	for from >= 0 && from < len(c.lines) && c.pick(from) {
		from += step
	}
	return from
}

// pickScreen takes what is on screen, and returns where its longest stretch ends.
func (c *chooser) pickScreen() int {
	// A banner or a dialog comes first, but a pinned sidebar must not crowd out the page.
	reserved := c.room * 2 / 3
	c.room -= reserved
	for i := len(c.lines) - 1; i >= 0; i-- {
		if c.lines[i].OnScreen && c.lines[i].Pinned && !c.pick(i) {
			break
		}
	}
	c.room += reserved
	end, longest, length, previous := 0, 0, 0, -1
	for i, line := range c.lines {
		if !line.OnScreen || line.Pinned {
			continue
		}
		if i-previous-1 > smallHole {
			length, previous = 0, i-1
		}
		for previous < i && c.pick(previous+1) {
			previous++
		}
		if previous < i && c.lines[previous+1].Kind != Gap {
			break
		}
		c.pick(i)
		if length, previous = length+len(line.Markup), i; length > longest {
			end, longest = i+1, length
		}
	}
	for i, line := range c.lines {
		if line.OnScreen && line.Pinned && !c.pick(i) {
			break
		}
	}
	return end
}

// All shows every line.
func All(lines []Line) Window {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(line.String())
	}
	return Window{Text: text.String()}
}

// Fits reports whether the whole page is within a budget of characters.
func Fits(lines []Line, budget int) bool {
	for _, line := range lines {
		if budget -= utf8.RuneCountInString(line.String()) + 1; budget < 0 || line.Kind == Gap {
			return false
		}
	}
	return true
}

// First shows what is on screen, and then what follows it, within a budget of characters.
func First(lines []Line, budget int) Window {
	if Fits(lines, budget) {
		return All(lines)
	}
	c := newChooser(lines, budget)
	start := c.pickScreen()
	stop := c.run(start, 1)
	if stop == len(c.lines) || c.lines[stop].Kind == Gap {
		c.run(start-1, -1)
	}
	return c.window(stop)
}

// Screen shows only what is on screen and has moved with it.
func Screen(lines []Line, budget int) Window {
	c := newChooser(slices.DeleteFunc(slices.Clone(lines), func(line Line) bool { return !line.OnScreen || line.Pinned }), budget)
	return c.window(c.run(0, 1))
}

// Next goes on from a line of the whole page, leaves out what has been shown, and wraps round to the top.
// Where the progress knows better, it overrides the index.
func Next(lines []Line, budget, from int, shown Progress) Window {
	c := newChooser(lines, budget)
	if len(shown.lines) == 0 {
		from = min(from, len(c.lines))
		for i := range from {
			c.earlier[i] = true
		}
	} else {
		from = c.recall(shown)
	}
	stop := c.run(from, 1)
	if stop == len(c.lines) && !slices.Contains(c.picked, true) {
		stop = c.run(0, 1)
	}
	return c.window(stop)
}

// recall marks the lines that have been shown, each at the nearest place that has its text, and returns where to go on.
func (c *chooser) recall(shown Progress) (from int) {
	places := map[string][]int{}
	for i, line := range c.lines {
		places[line.Markup] = append(places[line.Markup], i)
	}
	shift := 0
	for n, line := range shown.lines {
		candidates := places[line.markup]
		at, _ := slices.BinarySearch(candidates, line.index+shift)
		if at > 0 && (at == len(candidates) || line.index+shift-candidates[at-1] < candidates[at]-line.index-shift) && !c.earlier[candidates[at-1]] {
			at--
		}
		for at < len(candidates) && c.earlier[candidates[at]] {
			at++
		}
		if at == len(candidates) {
			continue
		}
		c.earlier[candidates[at]], shift = true, candidates[at]-line.index
		if n <= shown.last {
			from = candidates[at] + 1
		}
	}
	return from
}

func (c *chooser) window(stop int) Window {
	w := Window{Next: stop}
	var text []string
	previous := -1
	for i, line := range c.lines {
		if c.open(i) {
			w.Above, w.Below = w.Above || i < stop, w.Below || i >= stop
			continue
		}
		if i < stop {
			w.Shown.last = len(w.Shown.lines)
		}
		w.Shown.lines = append(w.Shown.lines, shownLine{i, line.Markup})
		if !c.picked[i] {
			continue
		}
		if previous >= 0 && previous < i-1 {
			text = append(text, Elision)
		}
		text, previous = append(text, c.texts[i]), i
	}
	w.Text = strings.Join(text, "\n")
	return w
}
