package configs

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tabrail/tabrail/bus/fault"
)

func loadText(t *testing.T, content string) (Config, error) {
	home := HomeAt(t.TempDir())
	if err := os.WriteFile(home.ConfigFile(), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(home)
}

func TestAConfigReadsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "// mine\n{\n  \"profile\": \"Büro // 1\", /* why */\n  \"snapshot\": {\"maxChars\": 900,},\n} // end"
	want := Default()
	want.Profile, want.Snapshot.MaxChars = "Büro // 1", 900
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "byte-order mark": "\ufeff" + clean, "UTF-16": utf16,
	} {
		if got, err := loadText(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAConfigWithoutKeysIsTheDefault(t *testing.T) {
	for _, content := range []string{"", " \n", "// nothing yet", "{}"} {
		if got, err := loadText(t, content); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
}

func TestABadConfigIsNamedWithItsLine(t *testing.T) {
	for member, want := range map[string]string{
		`"hedless": true`:                    `unknown key "hedless"`,
		`"Headless": true`:                   `unknown key "Headless"`,
		`"snapshot": {"max": 1}`:             `unknown key "snapshot.max"`,
		`"headless": "yes"`:                  "must be true or false",
		`"headless": null`:                   "must be true or false",
		`"flags": "--a"`:                     "must be a list",
		`"flags": [1]`:                       "flags[0]",
		`"snapshot": {"maxChars": 10}`:       "at least 500",
		`"snapshot": {"maxChars": 900.5}`:    "whole number",
		`"version": 2`:                       "at most 1",
		`"headless": true, "headless": true`: "twice",
		`headless: true`:                     "invalid",
	} {
		_, err := loadText(t, "{\n// comment\n"+member+"\n}")
		if !fault.Is(err, fault.BadConfig) || !strings.Contains(err.Error(), "line 3") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want line 3 and %q", member, err, want)
		}
	}
}

func TestDecodeAgreesWithJSONOnDamagedFiles(t *testing.T) {
	const clean = `{"headless":true,"flags":["--a","b"],"snapshot":{"maxChars":900},"profile":"x"}`
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		damaged := []byte(clean)
		for range 1 + random.IntN(2) {
			damaged[random.IntN(len(damaged))] = `{}[]",:/*\ 1ax`[random.IntN(14)]
		}
		var got, want Config
		err := Decode(damaged, &got)
		if err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("%s: the error names no line: %v", damaged, err)
		}
		if err == nil && json.Valid(damaged) {
			if accepted++; json.Unmarshal(damaged, &want) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: got %+v, want %+v", damaged, got, want)
			}
		}
	}
	if accepted == 0 {
		t.Error("no damaged file was still valid, so nothing was compared")
	}
}
