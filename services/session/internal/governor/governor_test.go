package governor_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/services/session/internal/governor"
)

func TestTheCapFollowsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules, memory := configs.Default().Parallelism, governor.Memory{}
		rules.BackpressureTimeoutMs = 100
		g := governor.New(rules, 8, func() governor.Memory { return memory })
		for i, step := range []struct{ free, resident, want int }{
			{80, 50, 8}, {24, 50, 6}, {80, 1600, 4}, {5, 50, 1},
			{80, 50, 1}, {80, 50, 1}, {80, 50, 8}, // it recovers on the third calm sample
		} {
			memory = governor.Memory{FreePct: step.free, ResidentMb: step.resident}
			time.Sleep(2 * time.Second)
			var admitted []func()
			leave, err := g.Admit(t.Context())
			for ; err == nil; leave, err = g.Admit(t.Context()) {
				admitted = append(admitted, leave)
			}
			if len(admitted) != step.want || !fault.Is(err, fault.Overloaded) || !fault.From(err).Retryable {
				t.Errorf("step %d: %d were admitted, want %d; then %v", i, len(admitted), step.want, err)
			}
			for _, leave := range admitted {
				leave()
			}
		}
	})
}

func TestPlacesGoInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, order := governor.New(configs.Default().Parallelism, 1, governor.Measure), make(chan int, 5)
		first, _ := g.Admit(t.Context())
		for i := range cap(order) {
			go func() {
				leave, _ := g.Admit(t.Context())
				order <- i
				leave()
			}()
			synctest.Wait()
		}
		first()
		for want := range cap(order) {
			if got := <-order; got != want {
				t.Errorf("%d came in place %d", got, want)
			}
		}
	})
}
