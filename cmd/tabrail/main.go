// Command tabrail lets an agent see and operate a browser. It is a thin client of the kernel in tabraild.
package main

import (
	"os"

	"github.com/tabrail/tabrail/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
