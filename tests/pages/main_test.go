// Package pages_test tries hard pages: further variants of each kind in the gauntlet.
package pages_test

import (
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
