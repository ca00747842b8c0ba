package ops

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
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
		return in, op.Misuse("%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return in, nil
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
		return nil, s.Misuse("%s has no parameter %q", s.Name, name)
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
		if len(p.Enum) > 0 && !slices.Contains(p.Enum, text) {
			return nil, fmt.Errorf("must be one of %s, not %q", strings.Join(p.Enum, ", "), text)
		}
		return p.resolve(text, dir), nil
	case Strings:
		var list []string
		if json.Unmarshal(raw, &list) != nil {
			return nil, fmt.Errorf("must be a list of strings, not %.40s", raw)
		}
		for i := range list {
			list[i] = p.resolve(list[i], dir)
		}
		return list, nil
	case Integer, Number:
		return raw, p.checkNumber(raw)
	case Boolean:
		if json.Unmarshal(raw, new(bool)) != nil {
			return nil, fmt.Errorf("must be true or false, not %.40s", raw)
		}
	case JSON:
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
		return fmt.Errorf("must be at least %.0f, not %s", *p.Min, raw)
	case p.Max != nil && number > *p.Max:
		return fmt.Errorf("must be at most %.0f, not %s", *p.Max, raw)
	}
	return nil
}

func (p Param) resolve(value, dir string) string {
	if !p.Path || value == "" || filepath.IsAbs(value) {
		return value
	}
	return filepath.Join(dir, value)
}
