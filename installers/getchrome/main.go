// Command getchrome prints the browser that tabrail would use, and downloads Chrome for Testing if there is none.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"

	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/installers/chrome"
	"github.com/tabrail/tabrail/installers/chrome/download"
)

func main() {
	findOnly := flag.Bool("find", false, "download nothing")
	flag.Parse()
	program, err := get(*findOnly)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(program)
}

func get(findOnly bool) (string, error) {
	home, err := configs.FindHome()
	if err != nil {
		return "", err
	}
	config, err := configs.Load(home)
	if err != nil {
		return "", err
	}
	search := chrome.Search{Program: cmp.Or(os.Getenv("CHROME_PATH"), config.ChromePath), Path: os.Getenv("PATH"), Home: home}
	program, err := chrome.Find(search)
	if err == nil || findOnly || search.Program != "" {
		return program, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	index := cmp.Or(os.Getenv("TABRAIL_CHROME_INDEX"), download.Index)
	return download.Chrome(ctx, index, chrome.TestingBuild(runtime.GOOS, runtime.GOARCH), home.Chrome(), os.Stderr)
}
