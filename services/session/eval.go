package session

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/act"
	"github.com/tabrail/tabrail/services/session/internal/script"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const evalGroup = "tabrail-eval"

func evaluate(ctx context.Context, stage act.Stage, in ops.EvalIn) (out ops.EvalOut, err error) {
	t := stage.Page.Tab
	if err := t.OnDocument(ctx, func(context.Context) error { return nil }); err != nil {
		return out, err
	}
	usable := t.Usable
	if in.AcceptDialogs {
		accepter := &dialogAccepter{tab: t}
		defer func() { out.Notes = append(accepter.notes, out.Notes...) }()
		usable = accepter.usable
	}
	ctx, stop := usable(ctx)
	defer stop()
	result, err := runScript(ctx, t, in.Expression)
	if err == nil && result.ObjectID != "" {
		defer t.Main.Send(cdp.With(runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: evalGroup}))
	}
	if err == nil && (result.Type == "symbol" || result.Subtype == "promise" && in.NoAwait) {
		result = &runtime.RemoteObject{UnserializableValue: runtime.UnserializableValue(result.Description)}
	}
	if err == nil && result.ObjectID != "" {
		result, err = valueOf(cdp.Call(ctx, t.Main, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: script.ToPlain(), ObjectID: result.ObjectID, AwaitPromise: new(true), ReturnByValue: new(true),
		}))
	}
	if dialog := t.State().Dialog; fault.Is(err, fault.DialogOpen) && dialog != nil {
		return ops.EvalOut{Notes: []string{"the script is waiting at the " + tab.DescribeDialog(dialog) + "; " + tab.DialogAdvice(dialog)}}, nil
	}
	if err != nil {
		return out, explainEval(ctx, t, err)
	}
	out = ops.EvalOut{Value: json.RawMessage(result.Value), Printed: string(result.Value), Notes: t.TakeNotes(ctx)}
	var text string
	switch {
	case result.Type == "string" && cdp.Unmarshal(result.Value, &text) == nil:
		out.Printed = text
	case result.UnserializableValue != "":
		out.Printed, out.Value = string(result.UnserializableValue), json.RawMessage(cdp.Raw(result.UnserializableValue))
	case result.Value == nil:
		out.Printed = "undefined"
	default:
		_ = result.Value.Format(cdp.Lenient) // Chrome escapes all but ASCII
		out.Printed = string(result.Value)
	}
	out.Printed = markup.Value(out.Printed)
	return out, nil
}

// runScript reads a script as the console would, and as a function's body if it returns. A syntax error runs nothing.
func runScript(ctx context.Context, t *tab.Tab, source string) (*runtime.RemoteObject, error) {
	forms := []string{source, "(async()=>{" + source + "\n})()"}
	if trimmed := strings.TrimSpace(source); strings.HasPrefix(trimmed, "{") && strings.HasSuffix(trimmed, "}") {
		forms = append([]string{"(" + source + ")"}, forms...)
	}
	var first error
	for _, form := range forms {
		params := runtime.EvaluateParams{Expression: form, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true), ObjectGroup: evalGroup}
		// The ping tells a page that was frozen before from a script that takes its time.
		sent := t.Main.Send(tab.PingCommand, cdp.With(runtime.Evaluate, params))
		if err := t.Ping(ctx, sent[0], tab.FrozenAfter); err != nil {
			return nil, fault.From(err).With(fault.Unknown)
		}
		var result runtime.EvaluateResult
		if err := sent[1].Wait(ctx, &result); err != nil {
			if closed := errors.Is(act.Explain(err), tab.ErrClosed); closed && sent[0].Wait(ctx, nil) == nil {
				err = tab.ErrClosed.With(fault.Unknown) // the page was still there when the script reached it
			}
			return nil, err
		}
		value, err := valueOf(runtime.CallFunctionOnResult(result), nil)
		thrown := result.ExceptionDetails
		if thrown == nil || thrown.Exception == nil || thrown.Exception.ClassName != "SyntaxError" || strings.Contains(thrown.Exception.Description, "\n    at ") || thrown.StackTrace != nil {
			return value, err
		}
		if first == nil || form == source {
			first = fault.From(err).With(fault.NotDone)
		}
	}
	return nil, first
}

func valueOf(result runtime.CallFunctionOnResult, err error) (*runtime.RemoteObject, error) {
	if err == nil && result.ExceptionDetails != nil {
		err = fault.New(fault.ScriptError, "the script threw %s", tab.DescribeException(result.ExceptionDetails)).Hint("correct it and run it again").With(fault.Partial)
	}
	return result.Result, err
}

func explainEval(ctx context.Context, t *tab.Tab, err error) error {
	if refusal, refused := errors.AsType[*cdp.Error](err); refused {
		return fault.New(fault.ScriptError, "the script gave no value: %s", refusal.Message).Hint("if it navigates, take a snapshot next").With(fault.Unknown)
	}
	if !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled) {
		return err
	}
	// A script that is still running would keep the page frozen.
	after, cancel := context.WithTimeout(context.WithoutCancel(ctx), 300*time.Millisecond)
	defer cancel()
	if t.Ping(after, t.Main.Send(tab.PingCommand)[0], 100*time.Millisecond) != nil {
		_, _ = cdp.Call(after, t.Main, runtime.TerminateExecution, proto.Empty{})
	}
	return fault.New(fault.From(err).Code, "the script did not finish in time").Hint("raise --timeout-ms, or make it shorter").With(fault.Unknown)
}
