// Package cli_test runs each command as a user would, with its flags, its JSON and its failures.
package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// reply is the data of a command run with --json.
type reply struct {
	t    testing.TB
	args []string
	data any
}

func call(c *harness.CLI, args ...string) reply {
	c.T.Helper()
	r := reply{t: c.T, args: args}
	c.Data(&r.data, args...)
	return r
}

// at follows a path such as targets.0.url, and gives nil where it ends early.
func (r reply) at(path string) any {
	value := r.data
	for key := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = object[key]
		}
	}
	return value
}

func (r reply) text(path string) string {
	if number, ok := r.at(path).(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(r.at(path))
}

// has checks each "path=value", or that a bare path leads to a value. A missing one reads <nil>.
func (r reply) has(wants ...string) reply {
	r.t.Helper()
	for _, want := range wants {
		if path, value, exact := strings.Cut(want, "="); exact && r.text(path) != value || !exact && r.at(path) == nil {
			whole, _ := json.Marshal(r.data)
			r.t.Errorf("tabrail %q: want %s in %.2000s", r.args, want, whole)
		}
	}
	return r
}

func equal(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func write(t testing.TB, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
