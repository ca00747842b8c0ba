package ops

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/bus/fault"
)

type sampleIn struct {
	Name   string   `json:"name" is:"required"`
	Kind   string   `json:"kind" enum:"a,b" default:"a"`
	Kinds  []string `json:"kinds" enum:"a,b"`
	Count  int      `json:"count" min:"1" max:"10000000" default:"3"`
	Share  float64  `json:"share" max:"0.5"`
	Strict *bool    `json:"strict" default:"true"`
	Files  []string `json:"files" is:"path"`
	Fields []Field  `json:"fields" arg:"1"`
}

var sample = Define[sampleIn, None](Spec{Name: "sample"})

func TestDecodeFillsDefaultsAndResolvesPaths(t *testing.T) {
	got, err := sample.Decode([]byte(`{"name":"","kind":null,"files":["a","../b","/c","d/"]}`), "/home/ada")
	want := sampleIn{Kind: "a", Count: 3, Strict: new(true), Files: []string{"/home/ada/a", "/home/b", "/c", "/home/ada/d/"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for members, want := range map[string]string{
		`"name":null`: "needs --name", `"name":1`: "--name must be a string", `"other":1`: `no parameter "other"`,
		`"kind":"c"`: "one of a, b", `"kinds":["a","c"]`: "one of a, b", `"files":"a"`: "list of strings", `"strict":"no"`: "true or false",
		`"count":0`: "at least 1,", `"count":10000001`: "at most 10000000,", `"count":1.5`: "whole number", `"share":0.6`: "at most 0.5,",
		`"fields":[{"ref":"r1"}]`: "each with ref and text", `"fields":[{"ref":"r1","text":"","txet":""}]`: "txet", `]`: "JSON object",
	} {
		if _, err := sample.Decode([]byte(`{"name":"x",`+members+`}`), ""); !fault.Is(err, fault.Usage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", members, err, want)
		}
	}
}

func TestWhatCompleteAcceptsIsSettledAndFitsTheInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []any{nil, true, "", "a", "left", "../b/", -1, 1, 2.5, 500, 1e30, []string{"a"}, []Field{{"r1", ""}}, map[string]int{}}
	dir, _ := filepath.Abs("project")
	for _, spec := range All() {
		for range 200 {
			given, typed := map[string]any{}, true
			for _, param := range spec.Params() {
				if param.Required || random.IntN(4) == 0 {
					given[param.Name], typed = values[random.IntN(len(values))], typed && param.Type != JSON
				}
			}
			input, _ := json.Marshal(given)
			once, err := spec.Complete(input, dir)
			if fault.Is(err, fault.Usage) {
				continue
			}
			if twice, err := spec.Complete(once, "elsewhere"); err != nil || !bytes.Equal(once, twice) {
				t.Fatalf("%s %s became %s, and then %s (%v)", spec.Name, input, once, twice, err)
			}
			if err := json.Unmarshal(once, reflect.New(spec.input).Interface()); typed && err != nil {
				t.Fatalf("%s %s: %v", spec.Name, input, err)
			}
		}
	}
}
