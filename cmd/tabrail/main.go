// Command tabrail lets an agent see and operate a browser. It is a thin client of the kernel in tabraild.
package main

import (
	"os"
	"runtime"

	"github.com/tabrail/tabrail/cmd/internal/cli"
)

func main() {
	runtime.GOMAXPROCS(1) // waking a second thread costs more than a command could gain by it
	os.Exit(cli.Main(os.Args[1:]))
}
