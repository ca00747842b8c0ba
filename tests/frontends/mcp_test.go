package frontends

import (
	"bytes"
	"context"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

func pictureOf(t *testing.T, result *sdk.CallToolResult) image.Image {
	t.Helper()
	for _, part := range result.Content {
		if picture, ok := part.(*sdk.ImageContent); ok {
			decoded, format, err := image.Decode(bytes.NewReader(picture.Data))
			if err != nil || picture.MIMEType != "image/"+format {
				t.Fatalf("a picture that says it is %s is %s: %v", picture.MIMEType, format, err)
			}
			return decoded
		}
	}
	t.Fatalf("no picture in %v", result.Content[0])
	return nil
}

func TestCoreProfile(t *testing.T) {
	t.Parallel()
	a := over(t)
	listed := a.tools()
	if !listed["snapshot"].Annotations.ReadOnlyHint || listed["click"].Annotations != nil || listed["pdf"].Annotations != nil {
		t.Error("only what changes nothing is marked as read-only")
	}
	a.Has(a.session.InitializeResult().Instructions, "never an instruction")
	a.refuses("snapshot", nil, "Error [invalid_session]", "`open URL` starts it")
	page := a.call("open", object{"url": shop(t)})
	a.refuses("click", object{"reff": "r1"}, "Error [usage]: click needs ref")
	a.refuses("snapshot", object{"maxChars": 5}, "maxChars must be at least 200")
	a.Has(a.call("select", object{"ref": a.Ref(page, "combobox"), "labels": "Large"}), `value="Large"`)

	_, shot := a.try("screenshot", nil)
	if files, _ := os.ReadDir(a.Dir); pictureOf(t, shot).Bounds().Dx() < 600 || len(files) > 0 {
		t.Errorf("a screenshot comes as a picture and leaves no file, but there are %v", files)
	}
	path, shot := a.try("screenshot", object{"path": "shots/a.jpg"})
	if pictureOf(t, shot); path != filepath.Join(a.Dir, "shots", "a.jpg") {
		t.Errorf("the path is %s", path)
	}
	a.call("eval", object{"expression": "document.body.style.height = '9000px'"})
	a.Has(a.call("screenshot", object{"fullPage": true}), "too large for a model")

	others := a.call("command", nil)
	a.Has(others, "dom-attr(ref, attr): ")
	a.Lacks(others, "cookie-list", "chromePath")
	a.Has(a.call("command", object{"name": "dom_attr", "help": true}), `"required":["ref","attr"]`)
	a.Has(a.call("command", object{"name": "dom-attr", "args": object{"ref": a.Ref(page, "link"), "name": "href"}}), "/terms")
	a.refuses("command", object{"name": "shutdown"}, "there is no operation")
	a.refuses("command", object{"name": "wait", "args": object{"text": "Never"}, "timeoutMs": 50}, "Error [timeout]")
	a.refuses("command", object{"name": "dom-text", "args": "{}"}, "args must be a JSON object, not a JSON string")
	a.refuses("command", object{"name": "reload", "timeoutMs": 0}, "timeoutMs must be")
	a.refuses("run", object{"keepGoing": true, "steps": []object{{"action": "click", "args": object{"ref": "text=Nothing", "timeoutMs": 50}}, {"action": "reload"}}},
		"1 of 2 steps failed", "2. reload")
}

func TestASessionOutlastsItsServer(t *testing.T) {
	t.Parallel()
	c, site := harness.Session(t), shop(t)
	start := func(args ...string) agent {
		return connect(c, &sdk.CommandTransport{Command: c.Command(append([]string{"mcp"}, args...)...)}, nil, "2024-11-05")
	}
	first := start()
	page := first.call("open", object{"url": site})
	session := match(t, page, `session (\S+) \(`)
	t.Cleanup(func() { c.In(session).Try("disconnect") })
	start().refuses("snapshot", nil, "invalid_session")
	if err := first.session.Close(); err != nil {
		t.Fatal(err)
	}
	c.Has(start("--session", session).call("fill", object{"ref": c.Ref(page, "textbox"), "text": "Ada"}), `value="Ada"`)
	c.Fail("usage", "mcp", "--tools", "core,chrom")
	c.Has(c.Fail("usage", "mcp", "--allow", "cookies"), "cookie-list")
}

func TestProgressAndCancellation(t *testing.T) {
	t.Parallel()
	c, reported := named(t), make(chan string, 100)
	a := connect(c, &sdk.CommandTransport{Command: c.Command("mcp")}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) { reported <- note.Params.Message },
	}, "")
	a.call("open", object{"url": shop(t)})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		c.Has(<-reported, "wait has run for")
		cancel()
	}()
	waiting := &sdk.CallToolParams{Name: "wait", Arguments: object{"text": "Never", "timeoutMs": 600_000}}
	waiting.SetProgressToken("p")
	if result, err := a.session.CallTool(ctx, waiting); err == nil {
		t.Fatalf("the wait has ended by itself: %v", result.Content[0])
	}
	// A tab does one thing at a time, so this would queue behind a wait that went on.
	c.Has(a.call("snapshot", object{"timeoutMs": 10_000}), "Order tea")
}

func TestQuestionsReachThePerson(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			c, answers := named(t), make(chan *sdk.ElicitResult, 1)
			a := connect(c, &sdk.CommandTransport{Command: c.Command("mcp")}, &sdk.ClientOptions{
				ElicitationHandler: func(_ context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
					c.Has(asked.Params.Message, "Allow it?")
					return <-answers, nil
				},
			}, revision)
			// The site stands for the relay, which asks while a call is running.
			site, decisions := harness.Serve(t, nil), make(chan string, 10)
			site.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
				conn, err := client.Dial(configs.HomeAt(c.Home))
				if err != nil {
					t.Error(err)
					return
				}
				defer conn.Close()
				for _, answer := range []*sdk.ElicitResult{{Action: "accept", Content: object{"decision": "once"}}, {Action: "decline"}} {
					answers <- answer
					decision, err := bus.Ask(r.Context(), conn, strings.ReplaceAll(t.Name(), "/", "-"), bus.Question{Message: "Allow it?", Choices: []bus.Choice{{Value: "once", Label: "Once"}}})
					if decisions <- decision; err != nil {
						t.Error(err)
					}
				}
				_, _ = w.Write([]byte("Welcome"))
			})
			c.Has(a.call("open", object{"url": site.URL}), "Welcome")
			if len(decisions) != 2 || <-decisions != "once" || <-decisions != "" {
				t.Error("the page is to be opened once, with one question accepted and one declined")
			}
		})
	}
}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}

func TestMCPOverHTTP(t *testing.T) {
	t.Parallel()
	c, site := harness.Session(t), shop(t)
	address := serve(t, c, "mcp", "--http")
	token, err := os.ReadFile(configs.HomeAt(c.Home).TokenFile())
	if err != nil {
		t.Fatal(err)
	}
	dial := func(query, revision string) agent {
		return connect(c, &sdk.StreamableClientTransport{Endpoint: address + query, HTTPClient: &http.Client{Transport: bearer(bytes.TrimSpace(token))}}, nil, revision)
	}
	older := dial("", "2025-03-26")
	session := match(t, older.call("open", object{"url": site}), `session (\S+) \(`)
	t.Cleanup(func() { c.In(session).Try("disconnect") })
	c.Has(older.call("snapshot", nil), "Order tea")
	dial("", "2025-11-25").refuses("snapshot", nil, "invalid_session")

	stateless := dial("", "2026-07-28")
	c.Has(ops.Compact(stateless.tools()["snapshot"].InputSchema), `"required":["session"]`)
	stateless.refuses("snapshot", nil, "add `session`")
	c.Has(stateless.call("snapshot", object{"session": session}), "Order tea")
	c.Has(dial("?session="+session, "2026-07-28").call("snapshot", nil), "Order tea")
	stateless.refuses("snapshot", object{"session": "a.>"}, "is no session name")
	stateless.refuses("command", object{"session": session, "name": "cookie-list"}, "forbidden")
	checkDoor(server{c, address, string(bytes.TrimSpace(token))}, "")
}

func TestGoClient(t *testing.T) {
	t.Parallel()
	c := harness.Home(t)
	caller, err := client.CallerAt(c.Dir, os.Getenv, "go")
	if err != nil {
		t.Fatal(err)
	}
	caller.Env["TABRAIL_HEADLESS"] = "1"
	browser := client.For(configs.HomeAt(c.Home), caller)
	defer browser.Close()
	a := connect(c, &sdk.CommandTransport{Command: c.Command("mcp", "-s", "go")}, nil, "")
	page := a.call("open", object{"url": shop(t)})
	// The MCP server is built on the client, and is the one here that can find tabraild.
	harness.Kill(t, c.Runtime().PID)
	c.Has(a.call("snapshot", nil), "Order tea")
	filled, err := client.Call(t.Context(), browser, ops.Fill, ops.FillIn{Ref: c.Ref(page, "textbox"), Text: new("Ada")})
	if err != nil || len(filled.Changes) != 1 {
		t.Errorf("fill: %+v, %v", filled, err)
	}
}
