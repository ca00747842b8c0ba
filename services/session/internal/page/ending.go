package page

import (
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
)

// A command that follows within this time takes the end of the last one along, which saves the browser a call.
const endingDelay = 40 * time.Millisecond

// ending is an operation's end that the script has yet to hear of.
type ending struct {
	mu sync.Mutex
	// told is nil if there is none, and else says whether the agent was told of the changes.
	told *bool
}

func (e *ending) take() *bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	told := e.told
	e.told = nil
	return told
}

// finish ends the operation in this frame. After a failure the guard may still stand, so that cannot wait.
func (f *Frame) finish(told, mayWait bool) {
	world, e := f.world, &f.world.ending
	command := cdp.With(runtime.CallFunctionOn, f.callParams("finish", value(told)))
	send := func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.told == &told {
			e.told = nil
			world.target.Send(command)
		}
	}
	e.mu.Lock()
	e.told = &told
	e.mu.Unlock()
	if mayWait {
		time.AfterFunc(endingDelay, send)
	} else {
		send()
	}
}
