package launch

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// unusedFeatures cost start-up time and memory, call home, or swap a tab's page out of the debugger's sight.
var unusedFeatures = []string{
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "SpareRendererForSitePerProcess",
	"Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
	"BackForwardCache", "Prerender2", "PaintHolding",
	// These build a new frame and compositor for each page of the same site.
	"RenderDocument", "ProactivelySwapBrowsingInstance",
	// After each input event, this holds back the page's tasks until the next frame.
	"DeferRendererTasksAfterInput",
}

// wantedFeatures save a screenshot one frame.
var wantedFeatures = []string{"CDPScreenshotNewSurface"}

// unwatchedFeatures stop Chrome from painting 4,000 pixels beyond the screen, in readiness for a person's scrolling.
var unwatchedFeatures = []string{"ExpandCompositedCullRect:pixels/512", "SmallerInterestArea:size_in_pixels/0"}

var commonFlags = []string{
	"--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--no-default-browser-check",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
	"--disable-search-engine-choice-screen", "--hide-crash-restore-bubble", "--disable-hang-monitor",
	"--disable-component-extensions-with-background-pages", "--disable-breakpad",
	// Despite those, Chrome would ask Google for components, and which accounts are signed in.
	"--component-updater=url-source=data:", `--gaia-config-contents={"urls":{"list_accounts_url":{"url":"data:,"}}}`,
	// An agent works in tabs that nobody is looking at.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	// Chrome drops input to a new page until it has painted, and scrolls by key over several frames.
	"--allow-pre-commit-input", "--disable-smooth-scrolling", "--disable-ipc-flooding-protection",
}

func flags(options Options) []string {
	args := append(slices.Clone(commonFlags), "--user-data-dir="+options.Profile)
	if options.Headless {
		args = append(args, "--headless", "--mute-audio", "--hide-scrollbars", "--screen-info={1920x1080}",
			// A headless browser finds no mouse, and pages would lay themselves out for touch.
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	if options.Temporary {
		// Nothing in it is worth a keyring's prompt.
		args = append(args, "--password-store=basic", "--use-mock-keychain")
		if !slices.ContainsFunc(options.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--load-extension") }) {
			args = append(args, "--disable-extensions")
		}
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chrome refuses to run as root with it
	}
	// Of a repeated flag Chrome keeps only the last, so the user's features join these.
	on, off := slices.Clone(wantedFeatures), slices.Clone(unusedFeatures)
	if options.Headless {
		on = append(on, unwatchedFeatures...)
	}
	// On Linux the network's process has no sandbox to lose, and starting it takes a twelfth of the browser's start.
	if options.Headless && options.Temporary && runtime.GOOS == "linux" {
		on = append(on, "NetworkServiceInProcess2")
	}
	for _, flag := range options.Flags {
		if features, ok := strings.CutPrefix(flag, "--disable-features="); ok {
			off = append(off, features)
		} else if features, ok := strings.CutPrefix(flag, "--enable-features="); ok {
			on = append(on, features)
		} else {
			args = append(args, flag)
		}
	}
	return append(args, "--enable-features="+strings.Join(on, ","), "--disable-features="+strings.Join(off, ","))
}
