package reading_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// oracle asks Chrome itself about a tab, over a connection of its own.
type oracle struct {
	t    *testing.T
	conn *websocket.Conn
	sent int
}

func dialOracle(t *testing.T, port int, url string) *oracle {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/json/list", port), nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var tabs []struct{ URL, WebSocketDebuggerURL string }
	if err := json.NewDecoder(response.Body).Decode(&tabs); err != nil {
		t.Fatal(err)
	}
	for _, tab := range tabs {
		if tab.URL == url {
			conn, _, err := websocket.Dial(t.Context(), tab.WebSocketDebuggerURL, nil) //nolint:bodyclose // Dial closes it
			if err != nil {
				t.Fatal(err)
			}
			conn.SetReadLimit(-1)
			t.Cleanup(func() { _ = conn.CloseNow() })
			return &oracle{t: t, conn: conn}
		}
	}
	t.Fatalf("no tab shows %s: %v", url, tabs)
	return nil
}

type params = map[string]any

// ask sends one method with each of some parameters, back to back, and returns the results in order.
func ask[Result any](o *oracle, method string, each ...params) []Result {
	first := o.sent + 1
	for _, one := range each {
		o.sent++
		if err := wsjson.Write(o.t.Context(), o.conn, params{"id": o.sent, "method": method, "params": one}); err != nil {
			o.t.Fatal(err)
		}
	}
	results := make([]Result, len(each))
	for left := len(each); left > 0; {
		var reply struct {
			ID     int
			Result Result
			Error  any
		}
		if err := wsjson.Read(o.t.Context(), o.conn, &reply); err != nil || reply.Error != nil {
			o.t.Fatalf("%s: %v %v", method, err, reply.Error)
		}
		if reply.ID >= first {
			results[reply.ID-first] = reply.Result
			left--
		}
	}
	return results
}

type control struct{ role, name string }

var (
	controlRoles = strings.Fields("button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem " +
		"textbox searchbox combobox spinbutton slider listbox")
	// chromeRoles are Chrome's own roles and the publishing roles of links, with the ARIA role that stands for each.
	chromeRoles = map[string]string{
		"DisclosureTriangle": "button", "DisclosureTriangleGrouped": "button",
		"Date": "textbox", "DateTime": "textbox", "InputTime": "textbox", "ColorWell": "textbox",
		"doc-noteref": "link", "doc-backlink": "link", "doc-biblioref": "link", "doc-glossref": "link",
	}
)

// canBeHit scrolls to each element and asks what a pointer would hit there. It shares nothing with tabrail's own test
// of visibility. The parts of a native control (a date's fields, a select's options) count as that one control.
const canBeHit = `function (...elements) {
	const hits = (el) => {
		el.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
		return [...el.getClientRects()].some((r) => {
			if (r.width <= 1 || r.height <= 1) return false;
			const middle = (low, high, limit) => (Math.max(low, 0) + Math.min(high, limit)) / 2;
			const hit = el.getRootNode().elementFromPoint(middle(r.left, r.right, innerWidth), middle(r.top, r.bottom, innerHeight));
			return el.contains(hit) || [...el.querySelectorAll('slot')].some((slot) => slot.assignedNodes({ flatten: true }).some((n) => n.contains(hit))) || hit === el.getRootNode().host;
		});
	};
	return elements.map((el) => {
		if (!(el instanceof Element) || el.parentElement?.closest('select')) return false;
		return [el, ...(el.labels ?? [])].some((one) => one.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && hits(one));
	});
}`

// visibleControls lists the controls of the main frame's accessibility tree that a pointer can reach.
func (o *oracle) visibleControls() []control {
	type value struct{ Value any }
	type node struct {
		NodeID, ParentID string
		Ignored          bool
		Role, Name       value
		BackendDOMNodeID int
	}
	nodes := ask[struct{ Nodes []node }](o, "Accessibility.getFullAXTree", params{})[0].Nodes
	byID := map[string]node{}
	for _, n := range nodes {
		byID[n.NodeID] = n
	}
	isPart := func(n node) bool {
		for up, ok := byID[n.ParentID]; ok; up, ok = byID[up.ParentID] {
			if role := fmt.Sprint(up.Role.Value); chromeRoles[role] == "textbox" || role == "Video" || role == "Audio" {
				return true
			}
		}
		return false
	}
	var controls []control
	var lookups []params
	for _, n := range nodes {
		role, _ := n.Role.Value.(string)
		if mapped, ok := chromeRoles[role]; ok {
			role = mapped
		}
		if !n.Ignored && n.BackendDOMNodeID != 0 && slices.Contains(controlRoles, role) && !isPart(n) {
			name, _ := n.Name.Value.(string)
			controls, lookups = append(controls, control{role, tidy(name)}), append(lookups, params{"backendNodeId": n.BackendDOMNodeID})
		}
	}
	if len(controls) == 0 {
		return nil
	}
	var handles []params
	for _, found := range ask[struct{ Object struct{ ObjectID string } }](o, "DOM.resolveNode", lookups...) {
		handles = append(handles, params{"objectId": found.Object.ObjectID})
	}
	seen := ask[struct{ Result struct{ Value []bool } }](o, "Runtime.callFunctionOn", params{
		"objectId": handles[0]["objectId"], "functionDeclaration": canBeHit, "arguments": handles, "returnByValue": true,
	})[0].Result.Value
	if len(seen) != len(controls) {
		o.t.Fatalf("the hit test answered for %d of %d controls", len(seen), len(controls))
	}
	var visible []control
	for i, one := range controls {
		if seen[i] {
			visible = append(visible, one)
		}
	}
	return visible
}
