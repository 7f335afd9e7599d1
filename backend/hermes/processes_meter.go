package hermes

import (
	"context"
	"math"
	"sync"
	"time"
)

const (
	// A sample is reused for sampleLife, so that several windows cost no more than one.
	sampleLife = time.Second
	// Load is never averaged over more than longestSpan. Past it, two new
	// samples are taken shortestSpan apart.
	longestSpan  = 30 * time.Second
	shortestSpan = 250 * time.Millisecond
)

// ProcessLoad is a process with its recent use of the processor.
type ProcessLoad struct {
	Process
	CPUPercent float64 `json:"cpu_percent" doc:"Of one core, since the sample before."`
}

// ProcessMeter measures load between one look at the processes and the next. It
// does no work unless asked. The zero value is ready, and it is safe for concurrent use.
type ProcessMeter struct {
	mu     sync.Mutex
	at     time.Time
	sample []ProcessLoad
}

// Sample returns the processes of a Hermes root, oldest first. The result must not be changed.
func (m *ProcessMeter) Sample(ctx context.Context, root string) []ProcessLoad {
	m.mu.Lock()
	defer m.mu.Unlock()
	ctx = context.WithoutCancel(ctx) // half a sample would be served to the next caller
	age := time.Since(m.at)
	if age < sampleLife {
		return m.sample
	}
	if age > longestSpan {
		if m.take(Processes(ctx, root), time.Now()); len(m.sample) == 0 {
			return m.sample
		}
		time.Sleep(shortestSpan)
	}
	m.take(Processes(ctx, root), time.Now())
	return m.sample
}

func (m *ProcessMeter) take(processes []Process, now time.Time) {
	sample := []ProcessLoad{}
	for _, p := range processes {
		used, since := p.CPUSeconds, p.StartedAt
		for _, before := range m.sample {
			if before.PID == p.PID && before.CPUSeconds <= p.CPUSeconds {
				used, since = p.CPUSeconds-before.CPUSeconds, m.at
			}
		}
		percent := 100 * used / max(now.Sub(since), shortestSpan).Seconds()
		sample = append(sample, ProcessLoad{p, math.Round(10*percent) / 10})
	}
	m.at, m.sample = now, sample
}
