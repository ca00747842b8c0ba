package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/tabrail/tabrail/bus/fault"
)

const dialLimit = 10 * time.Second

// A proxy or a redirect would lead to a host that was never checked.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type socket struct{ conn *websocket.Conn }

// Dial connects to a browser's WebSocket, given as such or as the HTTP address of its debugging port.
// It returns the WebSocket's URL too.
func Dial(ctx context.Context, endpoint string, allowRemote bool) (Transport, string, error) {
	ctx, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	address, err := checkEndpoint(endpoint, allowRemote)
	if err != nil {
		return nil, "", err
	}
	if strings.HasPrefix(address.Scheme, "http") {
		named, err := discover(ctx, address)
		if err != nil {
			return nil, "", refused(address, err)
		}
		if address, err = checkEndpoint(named, allowRemote); err != nil {
			return nil, "", err
		}
	}
	conn, _, err := websocket.Dial(ctx, address.String(), &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return nil, "", refused(address, err)
	}
	conn.SetReadLimit(-1)
	return socket{conn}, address.String(), nil
}

func checkEndpoint(endpoint string, allowRemote bool) (*url.URL, error) {
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, address.Scheme) {
		return nil, fault.New(fault.Usage, "%q is not a browser's endpoint", endpoint).Hint("it looks like ws://127.0.0.1:9222/devtools/browser/ID")
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if !allowRemote && !ip.IsLoopback() && !strings.EqualFold(address.Hostname(), "localhost") {
		return nil, fault.New(fault.Forbidden, "%s is not a loopback address", address.Hostname()).
			Hint("set security.allowNonLocalCdp in the config to reach other hosts")
	}
	return address, nil
}

func discover(ctx context.Context, address *url.URL) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.JoinPath("json", "version").String(), nil)
	if err != nil {
		return "", err
	}
	response, err := direct.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct {
		URL string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.URL == "" {
		return "", fmt.Errorf("it answers HTTP %d, but not as a browser does", response.StatusCode)
	}
	return version.URL, nil
}

func refused(address *url.URL, err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // the whole URL may hold a token
	}
	return fault.New(fault.ConnectFailed, "no browser answers at %s: %v", address.Host, err).
		Hint("start Chrome with --remote-debugging-port, or run `tabrail cdp-profile start --profile NAME`")
}

func (s socket) Send(messages ...[]byte) error {
	for _, message := range messages {
		if err := s.conn.Write(context.Background(), websocket.MessageText, message); err != nil {
			return err
		}
	}
	return nil
}

func (s socket) Receive() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, err
}

func (s socket) Close() error { return s.conn.CloseNow() }
