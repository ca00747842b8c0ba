// Package plugins_test runs the example plugins, and some that are wrong.
package plugins_test

import (
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
