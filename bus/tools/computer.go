package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

const computerDescription = "Use the mouse and keyboard, and take screenshots. Point with a ref, or with a coordinate in the pixels of a " +
	"screenshot at scale 1. type and key go to the focused element. zoom shows a region in more detail."

const (
	pictureLife  = 5 * time.Minute
	mostPictures = 20
	wheelNotch   = 100
)

type computerIn struct {
	Action          string    `json:"action" is:"required" enum:"left_click,right_click,double_click,triple_click,hover,type,key,screenshot,zoom,scroll,scroll_to,left_click_drag,wait"`
	Coordinate      []float64 `json:"coordinate,omitempty" for:"left_click right_click double_click triple_click hover scroll left_click_drag" help:"[x, y]; for a drag, where it ends"`
	Ref             string    `json:"ref,omitempty" for:"left_click right_click double_click triple_click hover scroll scroll_to" help:"an element, instead of a coordinate"`
	Modifiers       string    `json:"modifiers,omitempty" for:"left_click right_click double_click triple_click" help:"keys to hold in a click, such as ctrl+shift"`
	Text            string    `json:"text,omitempty" for:"type key" help:"for type, the text; for key, chords with spaces between, such as \"ctrl+a Backspace\""`
	Repeat          int       `json:"repeat,omitempty" for:"key" min:"1" max:"100" default:"1" help:"how often to press the keys"`
	Scale           float64   `json:"scale,omitempty" min:"0.1" max:"1" default:"1" help:"shrinks the picture, and not the coordinates"`
	SaveToDisk      bool      `json:"save_to_disk,omitempty" for:"screenshot zoom scroll" help:"also save the picture"`
	Region          []float64 `json:"region,omitempty" help:"for zoom: [x0, y0, x1, y1]"`
	ScrollDirection string    `json:"scroll_direction,omitempty" enum:"up,down,left,right"`
	ScrollAmount    float64   `json:"scroll_amount,omitempty" min:"1" max:"10" default:"3" help:"in notches of 100 pixels"`
	StartCoordinate []float64 `json:"start_coordinate,omitempty" for:"left_click_drag" help:"[x, y] where a drag starts"`
	Duration        *float64  `json:"duration,omitempty" min:"0" max:"10" help:"seconds to wait"`
	numberedTab
	summarised
}

// frame is the picture of the screen in whose pixels an agent points: small enough that no model shrinks it.
type frame struct {
	screen ops.ScreenOut
	// k is its pixels to a CSS pixel.
	k float64
}

func fit(width, height float64) float64 {
	return min(1, 1568/max(width, height), math.Sqrt(1_150_000/(width*height)))
}

func frameOf(ctx context.Context, d *Desk, tab ops.Tab) (frame, error) {
	screen, _, err := call(ctx, d, ops.Screen, tab)
	return frame{screen, fit(screen.Width, screen.Height)}, err
}

func (f frame) size() (width, height float64) {
	return math.Round(f.screen.Width * f.k), math.Round(f.screen.Height * f.k)
}

// point returns the place on the screen that a coordinate names.
func (f frame) point(name string, coordinate []float64) (x, y float64, err error) {
	if len(coordinate) != 2 {
		return 0, 0, misuse("this action needs %s as [x, y]", name)
	}
	if width, height := f.size(); coordinate[0] < 0 || coordinate[1] < 0 || coordinate[0] >= width || coordinate[1] >= height {
		return 0, 0, misuse("%s (%g, %g) is outside the screenshot, which is %gx%g", name, coordinate[0], coordinate[1], width, height)
	}
	return coordinate[0] / f.k, coordinate[1] / f.k, nil
}

func pointOf(ctx context.Context, d *Desk, tab ops.Tab, coordinate []float64) (ops.PointIn, error) {
	if len(coordinate) == 0 {
		return ops.PointIn{}, misuse("this action needs a ref, or coordinate as [x, y]")
	}
	f, err := frameOf(ctx, d, tab)
	if err != nil {
		return ops.PointIn{}, err
	}
	x, y, err := f.point("coordinate", coordinate)
	return ops.PointIn{X: x, Y: y, Tab: tab}, err
}

func computer(ctx context.Context, d *Desk, in computerIn) (Result, error) {
	if err := refuseUnused(in, in.Action); err != nil {
		return Result{}, err
	}
	d = in.at(d)
	element := ops.ElementIn{Ref: chromeRefs.read(in.Ref), Tab: in.tab()}
	var did, changes string
	var err error
	switch in.Action {
	case "screenshot", "zoom":
		return in.picture(ctx, d)
	case "scroll":
		return in.scroll(ctx, d)
	case "wait":
		if in.Duration == nil {
			return Result{}, misuse("wait needs a duration")
		}
		did, err = fmt.Sprintf("Waited %g seconds", *in.Duration), pause(ctx, time.Duration(*in.Duration*float64(time.Second)))
	case "type":
		did = fmt.Sprintf("Typed %d characters", utf8.RuneCountInString(in.Text))
		changes, err = say(ctx, d, ops.KeyboardType, ops.KeyboardTypeIn{Text: in.Text, Tab: in.tab()})
		if changes == ops.NoChange {
			changes += ": no field shows the text; if one should, click it first"
		}
	case "key":
		did = "Pressed " + in.Text
		changes, err = in.press(ctx, d)
	case "scroll_to":
		did = "Scrolled to " + in.Ref
		changes, err = say(ctx, d, ops.ScrollIntoView, element)
	case "left_click_drag":
		did = "Dragged to " + in.place()
		changes, err = in.drag(ctx, d)
	case "hover":
		did = "Hovered " + in.where()
		changes, err = in.hover(ctx, d, element)
	default:
		did = "Clicked " + in.where()
		changes, err = in.click(ctx, d, element)
	}
	return text(did, chromeRefs.write(changes)), err
}

func (in computerIn) place() string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(in.Coordinate), "[]"), " ", ", ") + ")"
}

func (in computerIn) where() string {
	if in.Ref != "" {
		return "on " + in.Ref
	}
	return "at " + in.place()
}

func (in computerIn) hover(ctx context.Context, d *Desk, element ops.ElementIn) (string, error) {
	if in.Ref != "" {
		return say(ctx, d, ops.Hover, element)
	}
	at, err := pointOf(ctx, d, in.tab(), in.Coordinate)
	if err != nil {
		return "", err
	}
	return say(ctx, d, ops.PointerMove, ops.PointerMoveIn{PointIn: at})
}

func (in computerIn) click(ctx context.Context, d *Desk, element ops.ElementIn) (string, error) {
	click := ops.PointerClickIn{Ref: element.Ref, Tab: in.tab(), ClickCount: map[string]int{"double_click": 2, "triple_click": 3}[in.Action]}
	if in.Action == "right_click" {
		click.Button = "right"
	}
	for name := range strings.FieldsFuncSeq(strings.ToLower(in.Modifiers), func(r rune) bool { return r == '+' || r == ' ' }) {
		click.Modifiers = append(click.Modifiers, cmp.Or(map[string]string{"ctrl": "control", "cmd": "meta", "win": "meta", "windows": "meta"}[name], name))
	}
	if in.Ref == "" {
		at, err := pointOf(ctx, d, in.tab(), in.Coordinate)
		if err != nil {
			return "", err
		}
		click.X, click.Y = &at.X, &at.Y
	}
	return say(ctx, d, ops.PointerClick, click)
}

func (in computerIn) drag(ctx context.Context, d *Desk) (string, error) {
	f, err := frameOf(ctx, d, in.tab())
	drag := ops.PointerDragIn{Tab: in.tab()}
	if err == nil {
		drag.FromX, drag.FromY, err = f.point("start_coordinate", in.StartCoordinate)
	}
	if err == nil {
		drag.ToX, drag.ToY, err = f.point("coordinate", in.Coordinate)
	}
	if err != nil {
		return "", err
	}
	return say(ctx, d, ops.PointerDrag, drag)
}

// chordOf reads a chord as models write it. They say cmd for the shortcut key of any system.
func chordOf(written string) (string, error) {
	names := strings.Split(written, "+")
	for i, name := range names {
		if len(name) > 1 {
			name = strings.ReplaceAll(name, "_", "")
		}
		names[i] = cmp.Or(map[string]string{"cmd": "ControlOrMeta", "win": "Meta", "windows": "Meta", "super": "Meta"}[strings.ToLower(name)], name)
	}
	isShortcut := slices.Contains([]string{"ctrl", "control", "controlormeta", "meta"}, strings.ToLower(names[0]))
	if isShortcut && slices.Contains([]string{"", "=", "-", "0", "plus", "minus"}, names[len(names)-1]) {
		return "", misuse("%s would zoom the browser, which a page's keys cannot do; use the zoom action", written)
	}
	return strings.Join(names, "+"), nil
}

func (in computerIn) press(ctx context.Context, d *Desk) (string, error) {
	chords := strings.Fields(in.Text)
	for i, written := range chords {
		var err error
		if chords[i], err = chordOf(written); err != nil {
			return "", err
		}
	}
	if len(chords) == 0 {
		return "", misuse("key needs text, such as Enter")
	}
	var changes []string
	for i, chord := range slices.Repeat(chords, in.Repeat) {
		changed, err := say(ctx, d, ops.Press, ops.PressIn{Key: chord, Tab: in.tab()})
		// This dialect has no tool for dialogs, so they take the keys that a person would use.
		answer := map[string]string{"enter": "accept", "return": "accept", "escape": "dismiss"}[strings.ToLower(chord)]
		if answer != "" && fault.Is(err, fault.DialogOpen) {
			changed, err = say(ctx, d, ops.Dialog, ops.DialogIn{Action: answer, Tab: in.tab()})
		}
		if err != nil && i > 0 {
			return "", fault.From(err).With(fault.Partial).Explain(fmt.Sprintf("keys pressed before it: %d", i))
		} else if err != nil {
			return "", err
		}
		if changed != ops.NoChange {
			changes = append(changes, changed)
		}
	}
	// Holding a key alters one line many times over, and the last state is the one that counts.
	if len(changes) > 5 {
		changes = append([]string{"… the changes of the last keys:"}, changes[len(changes)-3:]...)
	}
	return cmp.Or(strings.Join(changes, "\n"), ops.NoChange), nil
}

func (in computerIn) scroll(ctx context.Context, d *Desk) (Result, error) {
	way, known := map[string][2]float64{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[in.ScrollDirection]
	if !known {
		return Result{}, misuse("scroll needs a scroll_direction")
	}
	dx, dy := way[0]*in.ScrollAmount*wheelNotch, way[1]*in.ScrollAmount*wheelNotch
	var out ops.ActionOut
	var err error
	if in.Coordinate == nil || in.Ref != "" {
		out, _, err = call(ctx, d, ops.Scroll, ops.ScrollIn{Ref: chromeRefs.read(in.Ref), DX: int(dx), DY: int(dy), Tab: in.tab()})
	} else {
		wheel := ops.PointerWheelIn{DX: dx, DY: dy}
		if wheel.PointIn, err = pointOf(ctx, d, in.tab(), in.Coordinate); err == nil {
			out, _, err = call(ctx, d, ops.PointerWheel, wheel)
		}
	}
	if err != nil {
		return Result{}, err
	}
	// The picture shows what has come into sight.
	did := fmt.Sprintf("Turned the wheel %s by %g notches", in.ScrollDirection, in.ScrollAmount)
	if remark, _, _ := strings.Cut(out.Content, "\n"); in.Coordinate == nil || in.Ref != "" {
		did = cmp.Or(remark, did)
	}
	in.Action = "screenshot"
	shown, err := in.picture(ctx, d)
	if err != nil {
		return Result{}, fault.From(err).With(fault.Partial).Explain("the page was scrolled, and only the picture is missing")
	}
	shown.Parts = append(text(did, chromeRefs.write(notes(out.Notes))).Parts, shown.Parts...)
	return shown, nil
}

func (in computerIn) picture(ctx context.Context, d *Desk) (Result, error) {
	f, err := frameOf(ctx, d, in.tab())
	if err != nil {
		return Result{}, err
	}
	wish := ops.PictureIn{Format: "jpeg", Region: &ops.Box{Width: f.screen.Width, Height: f.screen.Height}, Zoom: f.k * in.Scale, Tab: in.tab()}
	width, height := f.size()
	if r := in.Region; in.Action == "zoom" {
		if len(r) != 4 || r[0] < 0 || r[1] < 0 || r[2] > width || r[3] > height || r[2]-r[0] < 1 || r[3]-r[1] < 1 {
			return Result{}, misuse("zoom needs region as [x0, y0, x1, y1], within the screenshot's %gx%g", width, height)
		}
		wish.Format, wish.Region = "png", &ops.Box{X: r[0] / f.k, Y: r[1] / f.k, Width: (r[2] - r[0]) / f.k, Height: (r[3] - r[1]) / f.k}
		// The page is drawn anew at this size, so even a screen of low density gains detail.
		density := max(f.screen.Density, 2)
		wish.Zoom = density * fit(wish.Region.Width*density, wish.Region.Height*density) * in.Scale
	}
	taken, _, err := call(ctx, d, ops.Picture, wish)
	if err != nil {
		return Result{}, err
	}
	size, _, _ := image.DecodeConfig(bytes.NewReader(taken.Data))
	id := d.keep(taken.Data)
	lines := []string{fmt.Sprintf("Captured a screenshot (%dx%d, %s) - ID: %s", size.Width, size.Height, wish.Format, id)}
	if in.Scale != 1 || in.Action == "zoom" {
		lines = append(lines, fmt.Sprintf("Coordinates are still those of the whole screenshot, %gx%g.", width, height))
	}
	if in.SaveToDisk {
		path := filepath.Join(d.Caller.Artifacts("screenshot"), id+"."+strings.Replace(wish.Format, "jpeg", "jpg", 1))
		if err := d.save(path, taken.Data); err != nil {
			return Result{}, err
		}
		lines = append(lines, "Saved to disk: "+path)
	}
	return attach(text(lines...), taken.Data), nil
}

func (d *Desk) save(path string, content []byte) error {
	if err := d.Caller.AdmitPath(path); err != nil {
		return err
	}
	return configs.SaveFile(path, bytes.NewReader(content))
}
