package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestCookies(t *testing.T) {
	site, c := harness.Serve(t, nil), harness.Session(t)
	site.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("sid"); err == nil {
			fmt.Fprint(w, "Signed in")
		} else {
			fmt.Fprint(w, "A stranger")
		}
	})
	c.Has(c.Run("open", site.URL), "A stranger")
	list := fmt.Sprintf(`[{"name":"sid","value":"42","url":%q,"httpOnly":true}, {"name":"far","value":"","domain":".example.test","secure":true,"sameSite":"None"}]`, site.URL)
	call(c, "cookie-import", "--cookies", list, "--request-id", "mine").has("requestId=mine", "imported=2", "rejected=[]")
	c.Has(c.Run("reload"), "Signed in")
	call(c, "cookie-list").has("requestId", "count=2", "cookies.0.name=far", "cookies.0.domain=.example.test", "cookies.0.sameSite=None")
	call(c, "cookie-list", "--url", site.URL).has("count=1", "cookies.0.value=42", "cookies.0.httpOnly=true", "cookies.0.expires=-1", "cookies.0.path=/")
	c.Fail("usage", "cookie-list", "example.test")

	other := harness.Session(t)
	other.Run("launch")
	call(other, "cookie-list").has("count=0", "cookies=[]")
}

func TestCookieFilesOfOtherTools(t *testing.T) {
	c, expires := harness.Session(t), time.Now().Add(time.Hour).Unix()
	c.Run("launch")
	for tool, content := range map[string]string{
		"a playwright": `{"cookies":[{"name":"a","value":"1","domain":"a.test","path":"/","expires":%d,"sameSite":"Lax"}],"origins":[]}`,
		"b extension":  "\ufeff[\r\n" + `{"name":"b","value":"1","domain":"b.test","expirationDate":%d,"sameSite":"no_restriction","secure":true,"storeId":null},]`,
		"d netscape":   "\ufeff# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.d.test\tTRUE\t/\tTRUE\t%d\td\t1\r\nd.test\tFALSE\t/\tFALSE\t5\texpired\t1\r\n",
		"e retyped":    "e.test  FALSE  /  FALSE  %d  empty\n",
		"c webdriver":  `[{"name":"c","value":"1","domain":"c.test","expiry":%d,"sameSite":null}]`,
	} {
		write(t, c.Dir, tool, fmt.Sprintf(content, expires))
		call(c, "cookie-import", "--cookies-file", tool).has("imported=1")
		call(c, "cookie-list", "https://"+tool[:1]+".test").has(fmt.Sprint("cookies.0.expires=", expires))
	}
	c.Has(c.Run("cookie-import", "--cookies", `{"origins": [{"origin": "https://f.test", "localStorage": [{"name": "k", "value": "v"}]}], "cookies": [
		{"name":"wide","value":"1","domain":"f.test","hostOnly":false}, {"name":"narrow","value":"1","domain":".f.test","hostOnly":true}]}`), "imported: 2", "storage-load")
	call(c, "cookie-list", "https://www.f.test").has("count=1", "cookies.0.name=wide")
	c.Lacks(c.Run("cookie-import", "--cookies-file", "a playwright"), "storage-load")
	write(t, c.Dir, "cut", `[{"name": "a"`)
	c.Has(c.Fail("file_error", "cookie-import", "--cookies-file", "cut"), "not JSON", "line 1: it ends with")
	for _, broken := range []string{`[{"value":"hunter2\d"}]`, `[{"value":hunter2}]`, `[{"value":"hunter2"}`} {
		write(t, c.Dir, "broken", broken)
		for _, said := range []string{
			c.Fail("file_error", "cookie-import", "--cookies-file", "broken"), c.Fail("file_error", "storage-load", "broken"),
			c.Fail("usage", "cookie-import", "--cookies", broken), c.Fail("usage", "rpc", "cookie-import", `{"cookies":`+broken),
		} {
			c.Has(said, "line 1")
			c.Lacks(said, "hunter2")
		}
		c.Lacks(c.Fail("usage", "cookie-import", broken), "hunter2")
	}
	write(t, c.Dir, "header", "# A header\nname=hunter2; other=1")
	said := c.Fail("usage", "cookie-import", "--cookies-file", "header")
	c.Has(said, "neither JSON nor a cookies.txt", "line 2")
	c.Lacks(said, "hunter2")
}

func TestPartitionedCookiesStayInTheirPartitions(t *testing.T) {
	c := harness.Session(t)
	c.Run("open", "about:blank")
	const cookie = `{"name": "chat", "domain": "widget.test", "secure": true, "sameSite": "None", `
	c.Run("cookie-import", "--cookies", `[`+cookie+`"value": "1", "partitionKey": "https://shop.test"}, `+
		cookie+`"value": "2", "partitionKey": {"topLevelSite": "https://bank.test"}}, `+cookie+`"value": "3", "partitionKey": null}]`)
	c.Run("storage-save", "state.json")
	c.Run("disconnect")
	c.Run("open", "about:blank")
	c.Run("storage-load", "state.json")
	c.Has(c.Run("cookie-list")+"\n", `"chat=1" only inside https://shop.test`, `"chat=2" only inside https://bank.test`, `"chat=3"`+"\n")
}

func TestBadCookies(t *testing.T) {
	c := harness.Session(t)
	c.Run("launch")
	const list = `[{"name":"ok","value":"1","domain":"a.test"}, {"name":"a b","value":"hunter2","domain":"a.test"}, {"name":"a","value":"hunter2"},
		{"name":"a","value":"hunter2","domain":"a.test","expires":5}, {"name":"__Host-a","value":"hunter2","domain":".a.test"}, 7]`
	message := c.Fail("invalid_value]", "cookie-import", "--cookies", list)
	c.Has(message, "index 1", "--strict=false")
	c.Lacks(message, "hunter2")
	call(c, "cookie-list").has("count=0")
	call(c, "cookie-import", "--cookies", list, "--strict", "false").has("imported=1", "rejected.0.index=1", "rejected.3.index=4", "rejected.4.reason")

	// The older cookie of that name must not pass for the one that the browser drops.
	c.Fail("invalid_value", "cookie-import", "--cookies", `[{"name":"ok","domain":"a.test","value":"`+strings.Repeat("x", 5000)+`"}]`)
	call(c, "cookie-list").has("count=1", "cookies.0.value=1")

	// What only the browser refuses must not leave the rest imported, nor cost the cookies that the rest has replaced.
	c.Run("cookie-import", "--cookies", `[{"name":"kept","value":"old","domain":".a.test","path":"/in","expires":4102444800,"httpOnly":true,"sameSite":"Strict"}]`)
	var before, after ops.CookieListOut
	c.Data(&before, "cookie-list")
	c.Has(c.Fail("invalid_value]", "cookie-import", "--cookies", `[{"name":"__Secure-a","value":"1","domain":"a.test"}, {"name":"ok","value":"2","url":"http://a.test/"},
		{"name":"big","domain":"a.test","value":"`+strings.Repeat("x", 5000)+`"}, {"name":"kept","value":"old","domain":".a.test","path":"/in"}, {"name":"new","value":"1","domain":".b.test"},
		{"name":"chat","value":"1","domain":"b.test","secure":true,"partitionKey":"https://shop.test"}]`), "index 0: a name with __Secure-", "index 2: its name and value are over")
	if c.Data(&after, "cookie-list"); before.Count != 2 || ops.Compact(after.Cookies) != ops.Compact(before.Cookies) {
		t.Errorf("the cookies were %s, and are %s", ops.Compact(before.Cookies), ops.Compact(after.Cookies))
	}
}
