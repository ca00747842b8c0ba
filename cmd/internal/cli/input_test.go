package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus/ops"
)

// parse returns the input that a command line would send.
func parse(args ...string) (body json.RawMessage, err error) {
	root := (&invocation{output: output{stdout: io.Discard, stderr: io.Discard}}).root(args)
	command, _, _ := root.Find(args)
	spec := ops.Lookup(command.Name())
	in := newInput(spec)
	command.ResetFlags()
	command.SetGlobalNormalizationFunc(globalAliases)
	in.bind(command)
	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		if body, err = in.encode(args); err == nil {
			_, err = spec.Complete(body, "")
		}
		return err
	}
	root.SetArgs(normalise(root, args))
	err = root.Execute()
	return body, err
}

// words splits a line as a shell would, for plain quoting.
func words(line string) (args []string) {
	for _, match := range regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(line, -1) {
		args = append(args, match[1]+match[2]+match[3])
	}
	return args
}

func writeHere(t *testing.T, name, content string) {
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	writeHere(t, "script.js", "\ufeff1 + 1")
	for line, want := range map[string]string{
		`click r5`:                                     `{"ref":"r5"}`,
		`--json -s two click --ref=r5 --double`:        `{"double":true,"ref":"r5"}`,
		`click --session-id two --no-interactive r5`:   `{"ref":"r5"}`,
		`fill --ref r1 a=b`:                            `{"ref":"r1","text":"a=b"}`,
		`fill r1 "" r2 -5`:                             `{"fields":[{"ref":"r2","text":"-5"}],"ref":"r1","text":""}`,
		`fill r1 "- item"`:                             `{"ref":"r1","text":"- item"}`,
		`fill r1 "--force is risky"`:                   `{"ref":"r1","text":"--force is risky"}`,
		`fill r1 "--text=two words"`:                   `{"ref":"r1","text":"two words"}`,
		`fill r1 -- --json`:                            `{"ref":"r1","text":"--json"}`,
		`fill r1 --text -x`:                            `{"ref":"r1","text":"-x"}`,
		`type r1 --clear true`:                         `{"clear":true,"ref":"r1","text":"true"}`,
		`scroll --dy -300`:                             `{"dy":-300}`,
		`select r1 "Red, dark" Blue`:                   `{"labels":["Red, dark","Blue"],"ref":"r1"}`,
		`select r1 --values a,b --values c`:            `{"ref":"r1","values":["a","b","c"]}`,
		`launch --persist-profile false --flag --mute`: `{"flags":["--mute"],"persistProfile":false}`,
		`snapshot -i`:                                  `{"interactive":true}`,
		`eval -f script.js`:                            `{"expression":"1 + 1"}`,
	} {
		if got, err := parse(words(line)...); err != nil || string(got) != want {
			t.Errorf("%s: got %s (%v), want %s", line, got, err, want)
		}
	}
	for line, want := range map[string]string{
		`click`: "needs --ref", `click r1 r2`: `no argument "r2"`, `click r1 --button top`: "one of left", `fill r1 -x`: "goes after --",
		`fill r1 two words`: "in quotes", `scroll --dy NaN`: "a number", `pointer-move a 1`: "does not fit X", `pdf ""`: "is empty",
		`wait --text ""`: "is empty", `cookie-import --cookies ""`: "is empty",
		`eval 1 -f script.js`: "twice", `eval -f missing.js`: "missing.js", `cookie-import --cookies [`: "not JSON",
	} {
		if got, err := parse(words(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s (%v), want an error with %q", line, got, err, want)
		}
	}
}

func TestTextArrivesUnchangedOrIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"-", "--", "=", " ", ",", "x", "5", "é", "😀", "\n", `"`, `\`, "<", "true"}
	for range 500 {
		text := ""
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		for form, args := range [][]string{{text}, {"--", text}, {"--text", text}, {"--text=" + text}} {
			body, err := parse(append([]string{"type", "r1"}, args...)...)
			if err != nil && form == 0 && strings.HasPrefix(text, "-") {
				continue
			}
			var got ops.TypeIn
			if json.Unmarshal(body, &got) != nil || got.Text != text {
				t.Fatalf("%q: got %s (%v)", args, body, err)
			}
		}
	}
}

func TestEveryExampleParses(t *testing.T) {
	t.Chdir(t.TempDir())
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	for _, spec := range ops.All() {
		for _, example := range spec.Examples {
			for _, file := range regexp.MustCompile(`\b\w+\.\w+\b`).FindAllString(example, -1) {
				writeHere(t, file, "[]")
			}
			line, piped, _ := strings.Cut(example, " < ")
			os.Stdin, _ = os.Open(cmp.Or(piped, os.DevNull))
			if _, err := parse(words(spec.Name + " " + line)...); err != nil {
				t.Errorf("%s %s: %v", spec.Name, example, err)
			}
		}
	}
}
