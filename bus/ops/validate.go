package ops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrail/tabrail/bus/fault"
)

// Decode checks an input against the operation's parameters, fills in defaults and resolves paths in dir.
func (op Op[In, Out]) Decode(input []byte, dir string) (In, error) {
	var in In
	complete, err := op.Complete(input, dir)
	if err != nil {
		return in, err
	}
	decoder := json.NewDecoder(bytes.NewReader(complete))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return in, op.Misuse("%s", WordJSONError(err))
	}
	return in, nil
}

// WordJSONError says why JSON did not fit a value, without the names of Go's types.
func WordJSONError(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "json: ")
	}
	return fmt.Sprintf("%s must be a JSON %s, not a JSON %s", cmp.Or(mismatch.Field, "it"), describe(mismatch.Type, nil, true).Type, mismatch.Value)
}

// Complete is Decode without the typed result.
func (s *Spec) Complete(input []byte, dir string) ([]byte, error) {
	values := map[string]json.RawMessage{}
	if len(input) > 0 && string(input) != "null" && json.Unmarshal(input, &values) != nil {
		return nil, s.Misuse("the input must be a JSON object")
	}
	complete := map[string]any{}
	for _, param := range s.Params() {
		raw, given := values[param.Name]
		delete(values, param.Name)
		switch {
		case given && string(raw) != "null":
		case param.Required:
			return nil, s.Misuse("%s needs --%s: %s", s.Name, param.Flag(), param.Help)
		case param.Default == "":
			continue
		case param.Type == String:
			raw, _ = json.Marshal(param.Default)
		default:
			raw = json.RawMessage(param.Default)
		}
		value, err := param.check(raw, dir)
		if err != nil {
			return nil, s.Misuse("--%s %v", param.Flag(), err)
		}
		complete[param.Name] = value
	}
	for name := range values {
		var known []string
		for _, param := range s.Params() {
			known = append(known, param.Name)
		}
		return nil, s.Misuse("%s has no parameter %q; it takes %s", s.Name, name, cmp.Or(strings.Join(known, ", "), "none"))
	}
	return json.Marshal(complete)
}

// Misuse is the failure of a call that does not fit the operation.
func (s *Spec) Misuse(format string, args ...any) *fault.Error {
	return fault.New(fault.Usage, format, args...).Hint("see `tabrail %s --help`", s.Name)
}

func (p Param) check(raw json.RawMessage, dir string) (any, error) {
	switch p.Type {
	case String:
		var text string
		if json.Unmarshal(raw, &text) != nil {
			return nil, fmt.Errorf("must be a string, not %.40s", raw)
		}
		return p.checkText(text, dir)
	case Strings:
		var list []string
		if json.Unmarshal(raw, &list) != nil {
			return nil, fmt.Errorf("must be a list of strings, not %.40s", raw)
		}
		for i := range list {
			var err error
			if list[i], err = p.checkText(list[i], dir); err != nil {
				return nil, err
			}
		}
		return list, nil
	case Integer, Number:
		return raw, p.checkNumber(raw)
	case Boolean:
		if json.Unmarshal(raw, new(bool)) != nil {
			return nil, fmt.Errorf("must be true or false, not %.40s", raw)
		}
	case JSON:
		return raw, p.checkKeys(raw)
	}
	return raw, nil
}

func (p Param) checkNumber(raw json.RawMessage) error {
	var number float64
	switch {
	case json.Unmarshal(raw, &number) != nil:
		return fmt.Errorf("must be a number, not %.40s", raw)
	case p.Type == Integer && json.Unmarshal(raw, new(int64)) != nil:
		return fmt.Errorf("must be a whole number, not %.40s", raw)
	case p.Min != nil && number < *p.Min:
		return fmt.Errorf("must be at least %s, not %s", strconv.FormatFloat(*p.Min, 'f', -1, 64), raw)
	case p.Max != nil && number > *p.Max:
		return fmt.Errorf("must be at most %s, not %s", strconv.FormatFloat(*p.Max, 'f', -1, 64), raw)
	}
	return nil
}

func (p Param) checkText(text, dir string) (string, error) {
	switch {
	case len(p.Enum) > 0 && !slices.Contains(p.Enum, text):
		return "", fmt.Errorf("must be one of %s, not %q", strings.Join(p.Enum, ", "), text)
	case text == "" && (p.Filled || p.Path && p.Required):
		return "", errors.New("is empty")
	case !p.Path || text == "" || filepath.IsAbs(text):
		return text, nil
	case os.IsPathSeparator(text[len(text)-1]): // Join alone would make a file of the folder
		return filepath.Join(dir, text) + string(filepath.Separator), nil
	}
	return filepath.Join(dir, text), nil
}

// checkKeys holds a list given as JSON to what its positional form demands: a fill without its text would clear the field.
func (p Param) checkKeys(raw json.RawMessage) error {
	if len(p.Keys) == 0 || p.Position == 0 {
		return nil
	}
	var items []map[string]any
	complete := json.Unmarshal(raw, &items) == nil
	for _, item := range items {
		complete = complete && !slices.ContainsFunc(p.Keys, func(key string) bool { return item[key] == nil })
	}
	if !complete {
		return fmt.Errorf("must be a list of objects, each with %s", strings.Join(p.Keys, " and "))
	}
	return nil
}
