package devtools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/devtools/internal/script"
	"github.com/tabrail/tabrail/services/devtools/internal/trail"
	"github.com/tabrail/tabrail/services/internal/console"
	"github.com/tabrail/tabrail/services/internal/markup"
)

const (
	longestMessage = 4000
	mostFrames     = 8
	mostExpansions = 500
)

// repeated is a message that came count times in a row. last is the number of its last time.
type repeated struct {
	*trail.Message
	count int
	last  int64
}

func consolePoll(ctx context.Context, v *view, in ops.ConsoleIn) (out ops.ConsoleOut, err error) {
	pattern, err := regexp.Compile("(?i)" + in.Pattern)
	if err != nil {
		return out, ops.ConsolePoll.Misuse("--pattern: %s", strings.Replace(err.Error(), "(?i)", "", 1)).
			Hint("write it in RE2's syntax, which has no lookaround and no backreferences")
	}
	lowest := slices.Index(trail.Levels, strings.Replace(in.Level, "info", "log", 1))
	found := v.messages(in.Polling, func(m *trail.Message) bool {
		return slices.Index(trail.Levels, m.Level) >= lowest && (in.Level != "" || !m.IsAdvice())
	})
	if in.Pattern != "" {
		// The pattern sees what would be printed: the inside of objects, and nothing of a credential.
		v.expand(ctx, found)
		found = slices.DeleteFunc(found, func(m repeated) bool { return !pattern.MatchString(v.wording(m.Text())) })
	}
	if out = v.printMessages(ctx, found, in.Polling, nil); len(found) == 0 {
		out.Brief = "no messages" + v.elsewhere(in.Polling, len(v.messages(ops.Polling{AllPages: true}, func(m *trail.Message) bool { return m.Page != v.page })))
	}
	return out, nil
}

// elsewhere points an empty answer to the tab's earlier pages.
func (v *view) elsewhere(in ops.Polling, earlier int) string {
	if earlier == 0 || in.AllPages || in.SinceSeq > 0 {
		return ""
	}
	return fmt.Sprintf("; earlier pages of the tab have %d, which --all-pages shows", earlier)
}

func (v *view) messages(in ops.Polling, wanted func(*trail.Message) bool) (found []repeated) {
	for _, m := range v.trail.Messages {
		if !v.holds(m.Origin, in) || !wanted(m) {
			continue
		}
		if n := len(found); n > 0 && isRepeat(found[n-1].Message, m) {
			found[n-1].count, found[n-1].last = found[n-1].count+1, m.Seq
		} else {
			found = append(found, repeated{m, 1, m.Seq})
		}
	}
	return found
}

func isRepeat(a, b *trail.Message) bool {
	return a.Level == b.Level && a.Page == b.Page && a.Place == b.Place && !slices.ContainsFunc(b.Args, isDeep) && a.Text() == b.Text()
}

// isDeep holds for an object of which the event shows only a part.
func isDeep(arg *runtime.RemoteObject) bool {
	if arg.Subtype == "error" && arg.Preview != nil {
		return slices.ContainsFunc(arg.Preview.Properties, func(p *runtime.PropertyPreview) bool { return p.Name == "cause" })
	}
	if slices.Contains([]string{"Headers", "FormData", "URLSearchParams"}, arg.ClassName) {
		return true
	}
	if arg.ObjectID == "" || !console.IsContainer(arg) || arg.Subtype == "promise" {
		return false
	}
	return arg.Preview == nil || arg.Preview.Overflow || arg.Preview.Entries != nil || slices.ContainsFunc(arg.Preview.Properties, func(p *runtime.PropertyPreview) bool {
		return p.Type == "object" && p.Subtype != "null" || isAbridged(p)
	})
}

func isAbridged(p *runtime.PropertyPreview) bool { return strings.Contains(p.Value, "…") }

// expand asks the page, once, for the depths of the objects in messages.
func (v *view) expand(ctx context.Context, messages []repeated) {
	var commands []ops.ProtocolCommand
	var keep []func(string)
	function := script.Function("expand")
	for _, m := range slices.Backward(messages) {
		for _, arg := range m.Args {
			if m.Expanded[arg.ObjectID] != "" || !isDeep(arg) || m.Page != v.page || len(commands) == mostExpansions {
				continue
			}
			logged := map[string]string{}
			for _, field := range cmp.Or(arg.Preview, &runtime.ObjectPreview{}).Properties {
				if field.Type != "object" && !isAbridged(field) {
					logged[field.Name] = console.Property(field)
				}
			}
			commands = append(commands, command(m.CDPSession, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
				FunctionDeclaration: function, ObjectID: arg.ObjectID, Arguments: []*runtime.CallArgument{{Value: cdp.Raw(logged)}}, Silent: new(true),
			}))
			if m.Expanded == nil {
				m.Expanded = map[runtime.RemoteObjectID]string{}
			}
			keep = append(keep, func(text string) { m.Expanded[arg.ObjectID] = text })
		}
	}
	for i, reply := range v.askPage(ctx, commands...) {
		var returned runtime.CallFunctionOnResult
		if decode(reply, &returned) && returned.ExceptionDetails == nil {
			keep[i](console.Value(returned.Result))
		}
	}
}

func (v *view) wording(text string) string {
	if v.config.Devtools.ShowFullConsole {
		return text
	}
	return v.Text(text)
}

func (v *view) printMessages(ctx context.Context, found []repeated, in ops.Polling, matters func(repeated) bool) ops.ConsoleOut {
	chosen := choose(v, found, in, func(m repeated) int64 { return m.last }, matters)
	v.expand(ctx, chosen.items)
	for _, m := range chosen.items {
		v.Text(m.Text()) // a later message may name the credential that an earlier one shows
	}
	out := ops.ConsoleOut{Events: []ops.ConsoleEvent{}}
	for _, m := range chosen.items {
		event := v.consoleEvent(m)
		out.Events, out.Lines = append(out.Events, event), append(out.Lines, v.consoleLines(event)...)
	}
	out.Brief = fmt.Sprintf("messages: %d", len(out.Events))
	conclude(v, &out, chosen, in, ops.ConsoleChannel)
	return out
}

func (v *view) consoleEvent(m repeated) ops.ConsoleEvent {
	event := ops.ConsoleEvent{
		Seq: m.last, Level: m.Level, Category: m.Category, Text: cut(v.wording(m.Text()), longestMessage), TS: m.At.UnixMilli(),
		Source: cut(v.address(m.Place.URL), 300), Context: strings.TrimPrefix(m.Source, "page"),
	}
	if event.ArgsPreview = cut(event.Text, 100); event.Source != "" {
		event.Line, event.Column = m.Place.LineNumber+1, m.Place.ColumnNumber+1
	}
	if m.count > 1 {
		event.Count = m.count
	}
	if frames := framesOf(m.Message); len(frames) > 0 {
		event.Stack = v.address(strings.Join(frames, "\n"))
	}
	if m.Category == trail.Thrown {
		thrown := strings.TrimPrefix(strings.TrimPrefix(event.Text, "Uncaught "), "(in promise) ")
		event.SourceURL, event.Name, event.Message = event.Source, "Error", thrown
		if name, message, named := strings.Cut(thrown, ": "); named && !strings.ContainsAny(name, " {") {
			event.Name, event.Message = name, message
		}
	}
	return event
}

// framesOf prefers the stack of a logged error, which says where it was made and not where it was caught.
func framesOf(m *trail.Message) (frames []string) {
	for _, arg := range m.Args {
		if _, stack, has := strings.Cut(arg.Description, "\n    at "); has && arg.Subtype == "error" && frames == nil {
			frames = strings.Split("at "+stack, "\n    ")
		}
	}
	if frames == nil && m.Traced {
		frames = stackLines(m.Stack)
	}
	for i, frame := range frames {
		frames[i] = cut(frame, 300)
	}
	if len(frames) > mostFrames {
		frames = append(frames[:mostFrames], fmt.Sprintf("and %d more frames", len(frames)-mostFrames))
	}
	return frames
}

func stackLines(stack *runtime.StackTrace) (lines []string) {
	for ; stack != nil; stack = stack.Parent {
		for _, frame := range stack.CallFrames {
			place := fmt.Sprintf("%s:%d:%d", cmp.Or(frame.URL, "<anonymous>"), frame.LineNumber+1, frame.ColumnNumber+1)
			if frame.FunctionName != "" {
				place = frame.FunctionName + " (" + place + ")"
			}
			lines = append(lines, "at "+place)
		}
	}
	return lines
}

func (v *view) consoleLines(event ops.ConsoleEvent) []string {
	first, rest, _ := strings.Cut(event.Text, "\n")
	line := event.Level + " " + markup.Value(first)
	if event.Context != "" {
		line = event.Level + " (" + event.Context + ") " + markup.Value(first)
	}
	if place := v.local(event.Source); place != "" && event.Stack == "" {
		if event.Line > 0 {
			place += ":" + strconv.FormatInt(event.Line, 10)
		}
		line += " (" + markup.Inline(place, 200) + ")"
	}
	if event.Count > 0 {
		line += fmt.Sprintf(" (%d times)", event.Count)
	}
	return slices.Concat([]string{line}, indented(rest), indented(v.local(event.Stack)))
}
