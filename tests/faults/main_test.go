// Package faults_test breaks tabrail's processes, its browser and its disk, and checks what survives.
package faults_test

import (
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
