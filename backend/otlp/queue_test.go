package otlp

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lookout/backend/run"
)

// A rig is a running queue with its store and its collector.
type rig struct {
	*Queue
	stop func()

	mu     sync.Mutex
	stored map[string]run.Run
	refuse func(ctx context.Context, id string) error
	sent   []string
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		g := &rig{stored: map[string]run.Run{}, refuse: func(context.Context, string) error { return nil }}
		g.Queue = NewQueue(g.read, g.take)
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { g.Run(ctx) })
		g.stop = func() { cancel(); running.Wait() }
		defer g.stop()
		test(t, g)
	})
}

func (g *rig) read(id string) (run.Run, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r, ok := g.stored[id]
	return r, ok
}

func (g *rig) take(ctx context.Context, r *run.Run) (err error) {
	var refuse func(context.Context, string) error
	g.change(func() { refuse = g.refuse })
	if err = refuse(ctx, r.ID); err == nil {
		g.change(func() { g.sent = append(g.sent, r.ID) })
	}
	return err
}

func (g *rig) change(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
}

func (g *rig) end(r run.Run) {
	g.change(func() { g.stored[r.ID] = r })
	g.Add(&r)
}

func (g *rig) expect(t *testing.T, after time.Duration, want ...string) {
	t.Helper()
	time.Sleep(after)
	synctest.Wait()
	var sent []string
	if g.change(func() { sent = slices.Sorted(slices.Values(g.sent)) }); !slices.Equal(sent, want) {
		t.Fatalf("sent %v, want %v", sent, want)
	}
}

func TestRunsWaitForACollectorThatIsDown(t *testing.T) {
	withRig(t, func(t *testing.T, g *rig) {
		back := time.Now().Add(time.Hour)
		g.refuse = func(_ context.Context, id string) error {
			if time.Now().Before(back) || id == "refused" {
				return errors.New("no")
			}
			return nil
		}
		for _, id := range []string{"refused", "a", "b"} {
			g.end(run.Run{ID: id, Ending: run.Finished})
		}
		g.expect(t, 59*time.Minute)
		g.expect(t, 4*time.Minute, "a", "b")
		g.expect(t, maxAge, "a", "b")
		if s := g.Status(); s.Sent != 2 || s.Dropped != 1 || s.Waiting != 0 || s.Problem != "no" {
			t.Errorf("status %+v", s)
		}
	})
}

func TestAHangingCollectorHoldsUpNothing(t *testing.T) {
	withRig(t, func(t *testing.T, g *rig) {
		g.refuse = func(ctx context.Context, _ string) error { <-ctx.Done(); return ctx.Err() }
		began := time.Now()
		for i := range maxWaiting + 11 {
			g.end(run.Run{ID: strconv.Itoa(i), Ending: run.Finished})
			synctest.Wait()
		}
		if s := g.Status(); s.Waiting != maxWaiting || s.Dropped != 10 || time.Since(began) != 0 {
			t.Errorf("status %+v after %v", s, time.Since(began))
		}
		if g.stop(); time.Since(began) != lastChance {
			t.Errorf("stopping took %v", time.Since(began))
		}
	})
}

func TestRunsThatMayChangeAreSentOnceSettled(t *testing.T) {
	withRig(t, func(t *testing.T, g *rig) {
		g.end(run.Run{ID: "replaced", Ending: run.BrokeOff})
		g.end(run.Run{ID: "broken", Ending: run.BrokeOff})
		g.end(run.Run{ID: "delegating", Ending: run.Finished, Steps: []run.Step{{Outcome: run.StepRunning}}})
		g.expect(t, time.Second)
		g.change(func() { delete(g.stored, "replaced") })
		g.expect(t, 10*time.Minute, "broken")
		g.change(func() { g.stored["delegating"] = run.Run{ID: "delegating", Ending: run.Finished} })
		g.expect(t, settling, "broken", "delegating")

		g.end(run.Run{ID: "last", Ending: run.BrokeOff})
		g.stop()
		g.expect(t, 0, "broken", "delegating", "last")
	})
}
