package page

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/services/session/internal/script"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const (
	// Arguments are passed on the stack.
	mostArguments = 2000
)

var listenerKinds = map[string]string{
	"click": "press", "dblclick": "press", "mousedown": "press", "pointerdown": "press", "mouseup": "press", "contextmenu": "press",
	"drop": "drop",
}

// world is the script's isolated world in one document.
type world struct {
	target   cdp.Target
	context  runtime.ExecutionContextID
	api      runtime.RemoteObjectID
	document runtime.RemoteObjectID
	// serial is the tab's document count when the world was entered.
	serial int
	// heard are the listeners that the script has been told of.
	heard  map[proto.BackendNodeID]string
	ending ending
}

func value(v any) *runtime.CallArgument { return &runtime.CallArgument{Value: cdp.Raw(v)} }

func (f *Frame) entered() bool {
	return f.world != nil && f.world.target == f.Target() && f.world.serial == f.page.Tab.State().Document
}

// enter installs the script in the frame's document, or finds it there.
func (f *Frame) enter(ctx context.Context) error {
	if f.entered() {
		return nil
	}
	target, serial := f.Target(), f.page.Tab.State().Document
	if f.Parent == nil && f.world != nil {
		f.page.mu.Lock()
		maps.DeleteFunc(f.page.frames, func(_ string, other *Frame) bool { return other != f })
		f.page.mu.Unlock()
	}
	f.world = nil
	if f.Parent == nil && !f.page.focused {
		// Without it, a tab in the background gets no animation frames and takes seconds over a mouse move.
		// It is not part of a tab's setup, because Chrome crashes if a navigation overtakes it.
		f.page.focused = true
		target.Send(cdp.With(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	}
	made, err := cdp.Call(ctx, target, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: proto.FrameID(f.ID), WorldName: script.World})
	if err != nil {
		return f.lost(err)
	}
	api, err := f.wake(ctx, target, made.ExecutionContextID)
	if err != nil {
		return err
	}
	// In another process, the context's number may have meant another world.
	if f.page.Tab.State().Document != serial {
		return tab.ErrNavigating
	}
	f.world = &world{target: target, context: made.ExecutionContextID, api: api, serial: serial}
	return nil
}

// Supply sends the tab the script, once. Chrome then puts it in the present document and in each new one.
func (p *Page) Supply() {
	if p.supplied != p.Tab.Main {
		p.supplied = p.Tab.Main
		p.supplied.Send(cdp.With(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source: script.Dormant(), WorldName: script.World, RunImmediately: new(true),
		}))
	}
}

// wake starts the script in a world. A frame in another process is not supplied with its tab, and is sent its own.
func (f *Frame) wake(ctx context.Context, target cdp.Target, world runtime.ExecutionContextID) (runtime.RemoteObjectID, error) {
	for sentHere := false; ; {
		woken, err := cdp.Call(ctx, target, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: script.Wake(), ExecutionContextID: world})
		switch {
		case err != nil:
			return "", f.lost(err)
		case woken.ExceptionDetails != nil:
			return "", scriptError(woken.ExceptionDetails)
		case woken.Result.ObjectID != "":
			return woken.Result.ObjectID, nil
		case sentHere:
			return "", ErrReplaced
		case f.Parent == nil && f.page.supplied != target:
			f.page.Supply()
		default:
			sentHere = true
			target.Send(cdp.With(runtime.Evaluate, runtime.EvaluateParams{Expression: script.Dormant(), ContextID: world}))
		}
	}
}

// findDocument gets the handle through which listeners are asked for. One from an isolated world
// would corrupt the renderer, so it is in the page's own.
func (f *Frame) findDocument(ctx context.Context) error {
	if f.world.document != "" {
		return nil
	}
	document, err := cdp.Call(ctx, f.world.target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: "document", ContextID: f.world.context,
		SerializationOptions: &runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(int64(0))},
	})
	var node examined
	if err == nil {
		err = cdp.Unmarshal(document.Result.DeepSerializedValue.Value, &node.Value)
	}
	if err != nil {
		return f.lost(err)
	}
	own, err := cdp.Call(ctx, f.world.target, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node.Value.Node})
	if err != nil {
		return f.lost(err)
	}
	f.world.document = own.Object.ObjectID
	return nil
}

// lost takes Chrome's refusal to reach the world for what it is: the document has gone.
func (f *Frame) lost(err error) error {
	if _, refused := errors.AsType[*cdp.Error](err); refused || errors.Is(err, cdp.ErrDetached) {
		f.world = nil
		return errors.Join(ErrReplaced, err)
	}
	return err
}

func (f *Frame) callParams(method string, args ...*runtime.CallArgument) runtime.CallFunctionOnParams {
	return runtime.CallFunctionOnParams{
		FunctionDeclaration: "function(...args){return this." + method + "(...args)}",
		ObjectID:            f.world.api, Arguments: args, ObjectGroup: f.scratch(),
	}
}

func (f *Frame) run(ctx context.Context, params runtime.CallFunctionOnParams) (*runtime.RemoteObject, error) {
	result, err := cdp.Call(ctx, f.world.target, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, f.lost(err)
	}
	if result.ExceptionDetails != nil {
		return nil, scriptError(result.ExceptionDetails)
	}
	return result.Result, nil
}

func (f *Frame) invoke(ctx context.Context, method string, result any, args ...*runtime.CallArgument) error {
	params := f.callParams(method, args...)
	params.ReturnByValue, params.AwaitPromise = new(true), new(true)
	returned, err := f.run(ctx, params)
	if err != nil {
		return err
	}
	return cdp.Unmarshal(returned.Value, result)
}

// tell calls a method without waiting. Chrome runs it before any later call.
func (f *Frame) tell(method string, args ...*runtime.CallArgument) {
	f.world.target.Send(cdp.With(runtime.CallFunctionOn, f.callParams(method, args...)))
}

// awaitDelivery waits until the browser has all that the frame was told. The browser answers this command itself,
// so a page that is busy does not hold it up.
func (f *Frame) awaitDelivery(ctx context.Context) error {
	return f.world.target.Batch(ctx, cdp.With(inspector.Enable, proto.Empty{}))
}

// handles returns an argument for each node, or null for one that has gone.
func (f *Frame) handles(ctx context.Context, nodes []proto.BackendNodeID) []*runtime.CallArgument {
	return f.handlesIn(ctx, f.world.context, nodes)
}

// handlesIn takes 0 for the page's own world.
func (f *Frame) handlesIn(ctx context.Context, world runtime.ExecutionContextID, nodes []proto.BackendNodeID) []*runtime.CallArgument {
	commands := make([]cdp.Command, len(nodes))
	for i, node := range nodes {
		commands[i] = cdp.With(dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: world, ObjectGroup: f.scratch()})
	}
	args := make([]*runtime.CallArgument, len(nodes))
	for i, sent := range f.world.target.Send(commands...) {
		var resolved dom.ResolveNodeResult
		if args[i] = value(nil); sent.Wait(ctx, &resolved) == nil && resolved.Object.ObjectID != "" {
			args[i] = &runtime.CallArgument{ObjectID: resolved.Object.ObjectID}
		}
	}
	return args
}

func (f *Frame) releaseHandles() {
	f.world.target.Send(cdp.With(runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: f.scratch()}))
}

func (f *Frame) askListeners() *cdp.Pending {
	params := domdebugger.GetEventListenersParams{ObjectID: f.world.document, Depth: new(int64(-1)), Pierce: new(true)}
	return f.world.target.Send(cdp.With(domdebugger.GetEventListeners, params))[0]
}

// hear tells the script which elements listen for a press or a drop, and reports whether that was news.
func (f *Frame) hear(ctx context.Context, asked *cdp.Pending) (bool, error) {
	var found struct {
		Listeners []struct {
			Type string              `json:"type"`
			Node proto.BackendNodeID `json:"backendNodeId"`
		} `json:"listeners"`
	}
	if err := asked.Wait(ctx, &found); err != nil {
		return false, f.lost(err)
	}
	kinds := map[proto.BackendNodeID]string{}
	for _, listener := range found.Listeners {
		if kind := listenerKinds[listener.Type]; kind != "" {
			kinds[listener.Node] += kind
		}
	}
	var news []proto.BackendNodeID
	for node, kind := range kinds {
		if f.world.heard[node] != kind {
			news = append(news, node)
		}
	}
	news = f.own(ctx, news)
	for batch := range slices.Chunk(news, mostArguments) {
		batchKinds := make([]string, len(batch))
		for i, node := range batch {
			batchKinds[i] = kinds[node]
		}
		f.tell("hear", append([]*runtime.CallArgument{value(batchKinds)}, f.handles(ctx, batch)...)...)
	}
	if len(news) > 0 {
		f.releaseHandles()
	}
	if ctx.Err() == nil {
		f.world.heard = kinds
	}
	return len(news) > 0, context.Cause(ctx)
}

// own drops the nodes of other frames in this process. A node's handle in the isolated world is made once, and one
// made from here would belong to this frame's script, where that frame's own would not know it for an element.
func (f *Frame) own(ctx context.Context, nodes []proto.BackendNodeID) []proto.BackendNodeID {
	if len(nodes) == 0 || f.page.Tab.State().Frameless {
		return nodes
	}
	// The page's own handles start with their context, and end with a serial number.
	prefix := string(f.world.document[:strings.LastIndexByte(string(f.world.document), '.')+1])
	var own []proto.BackendNodeID
	for i, handle := range f.handlesIn(ctx, 0, nodes) {
		if handle.ObjectID != "" && strings.HasPrefix(string(handle.ObjectID), prefix) {
			own = append(own, nodes[i])
		}
	}
	f.releaseHandles()
	return own
}

// examined is a node as the debugger serialises it.
type examined struct {
	Value struct {
		Node       proto.BackendNodeID `json:"backendNodeId"`
		Name       string              `json:"localName"`
		ShadowRoot *examined           `json:"shadowRoot"`
		Mode       string              `json:"mode"`
	} `json:"value"`
}

// examine hands the script the closed shadow roots and the frame ids of the elements that it asks about.
func (f *Frame) examine(ctx context.Context) error {
	params := f.callParams("questions")
	params.SerializationOptions = &runtime.SerializationOptions{
		Serialization: "deep", MaxDepth: new(int64(2)), AdditionalParameters: cdp.Raw(Options{"includeShadowTree": "all", "maxNodeDepth": 0}),
	}
	list, err := f.run(ctx, params)
	if err != nil {
		return err
	}
	var elements []examined
	if err := cdp.Unmarshal(list.DeepSerializedValue.Value, &elements); err != nil {
		return err
	}
	var roots []proto.BackendNodeID
	describing := map[int]*cdp.Pending{}
	for i, element := range elements {
		if name := element.Value.Name; slices.Contains([]string{"iframe", "frame", "object", "embed"}, name) {
			describing[i] = f.world.target.Send(cdp.With(dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: element.Value.Node, Depth: new(int64(0))}))[0]
		} else if root := element.Value.ShadowRoot; root != nil && root.Value.Mode == "closed" {
			roots = append(roots, root.Value.Node)
		}
	}
	frames := map[string]string{}
	for i, sent := range describing {
		var described struct {
			Node struct {
				FrameID string `json:"frameId"`
			} `json:"node"`
		}
		if sent.Wait(ctx, &described) == nil && described.Node.FrameID != "" {
			frames[strconv.Itoa(i)] = described.Node.FrameID
		}
	}
	f.tell("answers", value(frames))
	for batch := range slices.Chunk(roots, mostArguments) {
		f.tell("answers", append([]*runtime.CallArgument{value(Options{})}, f.handles(ctx, batch)...)...)
	}
	f.releaseHandles()
	return context.Cause(ctx)
}

// scratch is the group of the handles that are let go as soon as the script has what they point to.
func (f *Frame) scratch() string { return "tabrail-" + f.ID }
