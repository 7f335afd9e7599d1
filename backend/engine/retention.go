package engine

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	pruneEvery = time.Hour
	// The file is rewritten once this much of it, and a quarter of it, is unused.
	worthCompacting = 1 << 20
)

func (e *Engine) openRetention() error {
	var clock steadyClock
	e.every(pruneEvery, func(context.Context) {
		if clock.trusted(time.Now().Round(0), time.Since(e.startedAt)) {
			e.warn(e.prune(), "prune old runs")
		}
	})
	return nil
}

// steadyClock doubts the date for a day after it has leapt ahead by more than a
// week, since pruning by a wrong date cannot be undone.
type steadyClock struct {
	last       time.Time
	doubtUntil time.Duration // of uptime
}

func (c *steadyClock) trusted(now time.Time, uptime time.Duration) bool {
	const day = 24 * time.Hour
	if !c.last.IsZero() && now.Sub(c.last) > 7*day {
		c.doubtUntil = uptime + day
	}
	c.last = now
	return uptime >= c.doubtUntil
}

// retentionCutoff returns the start time before which runs are not kept.
func (e *Engine) retentionCutoff() time.Time {
	return time.Now().AddDate(0, 0, -e.Settings.For("").RetentionDays)
}

func (e *Engine) prune() error {
	pruned, err := e.store.Prune(e.retentionCutoff())
	if err != nil {
		return err
	}
	if pruned > 0 {
		e.Log.Info().Int("runs", pruned).Msg("pruned old runs")
		e.Feed.Publish("runs", nil)
	}
	total, free, err := e.store.Size()
	if err != nil || free < max(worthCompacting, total/4) {
		return err
	}
	return e.store.Compact()
}

// Purge deletes every finished run and all that was learned from runs, down to
// the bytes in the file, and returns how many runs there were. Settings stay.
func (e *Engine) Purge() (int, error) {
	e.flush()
	e.writer.mu.Lock()
	purged, err := e.store.Purge()
	e.recorder.Forget()
	e.writer.mu.Unlock()
	for _, o := range e.observers {
		if o.purged != nil {
			e.contain(o.purged)
		}
	}
	e.Feed.Publish("runs", nil)
	if err := errors.Join(err, e.silences.Clear(), e.normals.Clear(), e.store.Compact()); err != nil {
		return purged, fmt.Errorf("purge: %w", err)
	}
	return purged, nil
}
