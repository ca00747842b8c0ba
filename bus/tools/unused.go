package tools

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// refuseUnused fails if an argument is set that the action would ignore. A field's tag `for` lists the actions that take it;
// one that could not change what another action does has none.
// An empty or default value does not count, since some models fill in every argument.
func refuseUnused(in any, action string) error {
	given := reflect.ValueOf(in)
	for _, field := range reflect.VisibleFields(given.Type()) {
		takers := strings.Fields(field.Tag.Get("for"))
		if len(takers) == 0 || slices.Contains(takers, action) {
			continue
		}
		if value := reflect.Indirect(given.FieldByIndex(field.Index)); !isEmpty(value) && fmt.Sprint(value) != field.Tag.Get("default") {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return misuse("%s takes no %s, which is for %s; leave it out", action, name, strings.Join(takers, ", "))
		}
	}
	return nil
}

func isEmpty(value reflect.Value) bool {
	return !value.IsValid() || value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
}
