package configs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes a file as editors save it: UTF-8, or UTF-8 or UTF-16 with a byte-order mark.
// Any other encoding is an error, since its accents could only be guessed.
func Text(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", number)
		}
	}
	return text, err
}

// StartsAsJSON reports whether a text opens with a list, an object or a comment.
func StartsAsJSON(text string) bool { return strings.IndexAny(strings.TrimSpace(text), "[{/") == 0 }

// Decode reads JSON with comments and trailing commas into a value. An unknown key, a value of the
// wrong type, or one outside its field's min, max or enum tags is an error that names its line.
func Decode(raw []byte, into any) error {
	text, err := Text(raw)
	if err != nil {
		return err
	}
	root, err := Parse(text)
	if root == nil {
		return err
	}
	if err := (checker{text}).check(root, "", reflect.TypeOf(into).Elem(), ""); err != nil {
		return err
	}
	root.Standardize()
	return json.Unmarshal(root.Pack(), into)
}

// Parse reads JSON with comments and trailing commas. A text without a value has no root.
// An error names the place and quotes no value, since that may be a cookie or a key.
func Parse(text []byte) (*hujson.Value, error) {
	// The parser wants every line comment ended, and a value even in a file of comments alone.
	ended := append(slices.Clip(text), '\n')
	if _, err := hujson.Parse(append(slices.Clip(ended), "null"...)); err == nil {
		return nil, nil
	}
	root, err := hujson.Parse(ended)
	if err == nil {
		return &root, nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		last := 1 + bytes.Count(bytes.TrimRight(text, " \t\r\n"), []byte("\n"))
		return nil, fmt.Errorf("line %d: it ends with a bracket, a quote or a comment still open", last)
	}
	cause, _, quotesValue := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
	if quotesValue {
		cause += `invalid value: a text needs double quotes, and within them \\ for a backslash and \n for a line break`
	}
	return nil, errors.New(cause)
}

type checker struct{ text []byte }

func (c checker) errorAt(value *hujson.Value, format string, args ...any) error {
	line := 1 + bytes.Count(c.text[:value.StartOffset], []byte("\n"))
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

func (c checker) check(value *hujson.Value, path string, want reflect.Type, tag reflect.StructTag) error {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if want == reflect.TypeFor[json.RawMessage]() || want.Kind() == reflect.Interface {
		// Anything goes, but for a key that is given twice.
		switch value.Value.(type) {
		case *hujson.Object:
			want = reflect.TypeFor[map[string]any]()
		case *hujson.Array:
			want = reflect.TypeFor[[]any]()
		default:
			return nil
		}
	}
	switch given := value.Value.(type) {
	case *hujson.Object:
		if want.Kind() == reflect.Struct || want.Kind() == reflect.Map {
			return c.checkMembers(given, path, want)
		}
	case *hujson.Array:
		if want.Kind() == reflect.Slice {
			for i := range given.Elements {
				if err := c.check(&given.Elements[i], fmt.Sprintf("%s[%d]", path, i), want.Elem(), tag); err != nil {
					return err
				}
			}
			return nil
		}
	case hujson.Literal:
		if json.Unmarshal(given, reflect.New(want).Interface()) == nil && given.Kind() != 'n' {
			return c.checkBounds(value, given, path, tag)
		}
	}
	return c.errorAt(value, "%s must be %s", strings.TrimSpace(path+" value"), describe(want))
}

func (c checker) checkMembers(object *hujson.Object, path string, want reflect.Type) error {
	known := fieldsOf(want)
	seen := map[string]bool{}
	for i := range object.Members {
		member := &object.Members[i]
		name, _ := member.Name.Value.(hujson.Literal)
		key := name.String()
		full := strings.TrimPrefix(path+"."+key, ".")
		field, ok := known[key]
		switch {
		case seen[key]:
			return c.errorAt(&member.Name, "key %q is given twice", full)
		case want.Kind() == reflect.Map:
			field.Type = want.Elem()
		case !ok && known["*"].Type != nil:
			field = known["*"]
		case !ok:
			return c.errorAt(&member.Name, "unknown key %q (known: %s)", full, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		seen[key] = true
		if err := c.check(&member.Value, full, field.Type, field.Tag); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) checkBounds(value *hujson.Value, given hujson.Literal, path string, tag reflect.StructTag) error {
	if low, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && given.Float() < low {
		return c.errorAt(value, "%s is %s, and must be at least %v", path, given, low)
	}
	if high, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && given.Float() > high {
		return c.errorAt(value, "%s is %s, and must be at most %v", path, given, high)
	}
	if choices := tag.Get("enum"); choices != "" && !slices.Contains(strings.Split(choices, ","), given.String()) {
		return c.errorAt(value, "%s is %q, and must be one of %s", path, given.String(), choices)
	}
	return nil
}

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string in double quotes"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list in [ ]"
	case reflect.Struct, reflect.Map:
		return "an object in { }"
	default:
		return "a whole number"
	}
}
