package ops

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Compact prints a value of plain data as JSON on one line, with <, > and & as they are.
func Compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data always encodes
	return strings.TrimSuffix(text.String(), "\n")
}

func counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}
