// Package scale_test runs many clients, replicas and workers.
package scale_test

import (
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
