// Package splice adds one entry to another program's config, and takes it out again. Every other byte stays as it is.
package splice

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tabrail/tabrail/configs"
)

// Format edits the entry named by a table and a key. A value is JSON in every format.
type Format interface {
	// Get returns nil if there is no such entry.
	Get(text []byte, table, key string) (json.RawMessage, error)
	// Add says how many levels around the entry it had to make, for Remove to take away if they are still empty.
	Add(text []byte, table, key string, value json.RawMessage) (changed []byte, made int, err error)
	Remove(text []byte, table, key string, made int) ([]byte, error)
}

// JSON is the format of JSON files, with comments and trailing commas too.
type JSON struct{}

const (
	madeTable = 1
	madeRoot  = 2
	bom       = "\ufeff"
)

func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// parse returns no root for a text that has no value. Offsets are those of the text.
func parse(text []byte) (*hujson.Value, error) {
	plain := bytes.Clone(text)
	if bytes.HasPrefix(plain, []byte(bom)) {
		copy(plain, "   ")
	}
	root, err := configs.Parse(plain)
	if root != nil && root.Value.Kind() != '{' {
		return nil, errors.New("it is not an object in { }")
	}
	return root, err
}

func membersOf(object *hujson.Value) []hujson.ObjectMember {
	return object.Value.(*hujson.Object).Members
}

// find returns the index of a member, or -1.
func find(object *hujson.Value, name string) (int, error) {
	at := -1
	for i, member := range membersOf(object) {
		if literal, _ := member.Name.Value.(hujson.Literal); literal.String() != name {
			continue
		} else if at >= 0 {
			return 0, fmt.Errorf("it has the key %q twice", name)
		}
		at = i
	}
	return at, nil
}

// locate returns the root, the table and the entry's index in it, as far as they are there.
func locate(text []byte, table, key string) (root, holder *hujson.Value, at int, err error) {
	if root, err = parse(text); root == nil {
		return nil, nil, -1, err
	}
	if at, err = find(root, table); at < 0 || err != nil {
		return root, nil, -1, err
	}
	if holder = &membersOf(root)[at].Value; holder.Value.Kind() != '{' {
		return nil, nil, -1, fmt.Errorf("its %q is not an object in { }", table)
	}
	at, err = find(holder, key)
	return root, holder, at, err
}

// Get implements Format.
func (JSON) Get(text []byte, table, key string) (json.RawMessage, error) {
	_, holder, at, err := locate(text, table, key)
	if at < 0 || err != nil {
		return nil, err
	}
	value := membersOf(holder)[at].Value.Clone()
	value.Minimize()
	return value.Pack(), nil
}

// Add implements Format.
func (JSON) Add(text []byte, table, key string, value json.RawMessage) ([]byte, int, error) {
	root, holder, _, err := locate(text, table, key)
	entry, end := fmt.Sprintf("%q: %s", key, value), lineEnd(text)
	switch {
	case err != nil:
		return nil, 0, err
	case holder != nil:
		return insert(text, holder, entry), 0, nil
	case root != nil:
		return insert(text, root, fmt.Sprintf("%q: {%s}", table, entry)), madeTable, nil
	}
	// It goes in front, where no unfinished comment can swallow it.
	whole := strings.ReplaceAll(fmt.Sprintf("{\n  %q: {\n    %s\n  }\n}\n", table, entry), "\n", end)
	rest := bytes.TrimPrefix(text, []byte(bom))
	return slices.Concat(text[:len(text)-len(rest)], []byte(whole), rest), madeRoot, nil
}

// insert makes a member the first, since the last would need a comma on a line of somebody else's.
func insert(text []byte, object *hujson.Value, member string) []byte {
	if members := membersOf(object); len(members) > 0 {
		before := members[0].Name.BeforeExtra
		if at := bytes.LastIndexByte(before, '\n'); at >= 0 {
			indent := before[at+1:]
			member = lineEnd(text) + string(indent[:len(indent)-len(bytes.TrimLeft(indent, " \t"))]) + member
		}
		member += ","
	}
	return slices.Insert(bytes.Clone(text), object.StartOffset+1, []byte(member)...)
}

// Remove implements Format.
func (JSON) Remove(text []byte, table, key string, made int) ([]byte, error) {
	root, holder, at, err := locate(text, table, key)
	if at < 0 || err != nil {
		return text, err
	}
	isOnly := func(object *hujson.Value) bool {
		member := membersOf(object)[0]
		around := slices.Concat(member.Name.BeforeExtra, member.Value.AfterExtra, object.Value.(*hujson.Object).AfterExtra)
		return len(membersOf(object)) == 1 && len(bytes.TrimSpace(around)) == 0
	}
	switch {
	case made < madeTable || !isOnly(holder):
		return cut(text, holder, at), nil
	case made < madeRoot || !isOnly(root):
		at, _ = find(root, table)
		return cut(text, root, at), nil
	}
	return slices.Concat(text[:root.StartOffset], bytes.TrimPrefix(text[root.EndOffset:], []byte(lineEnd(text)))), nil
}

// cut takes out a member with one comma, and with the space before it unless that holds a comment.
func cut(text []byte, object *hujson.Value, at int) []byte {
	members := membersOf(object)
	commaAfter := func(member hujson.ObjectMember) int { return member.Value.EndOffset + len(member.Value.AfterExtra) }
	start, end, comma := members[at].Name.StartOffset, members[at].Value.EndOffset, commaAfter(members[at])
	if before := members[at].Name.BeforeExtra; len(bytes.TrimSpace(before)) == 0 {
		start -= len(before)
	}
	switch text = bytes.Clone(text); {
	case text[comma] == ',':
		return slices.Delete(slices.Delete(text, comma, comma+1), start, end)
	case at > 0:
		comma = commaAfter(members[at-1])
		return slices.Delete(slices.Delete(text, start, end), comma, comma+1)
	}
	return slices.Delete(text, start, end)
}
