package history

import (
	"context"
	"slices"
	"time"

	"lookout/backend/recorder"
	"lookout/backend/run"
	"lookout/backend/store"
)

// A batch is stored once it holds this many steps or this much raw text.
const (
	batchSteps = 4000
	batchBytes = 8 << 20
)

// Importer adds an archive's turns to the stored runs. It never stores a turn
// twice, and never mixes the steps of two sources.
type Importer struct {
	Profile string
	// Since leaves out the conversations with no message from then on, and
	// Floor the turns that began before it.
	Since, Floor time.Time

	// Runs reads the stored runs, and Commit changes them in one transaction.
	Runs   func(store.Query) (store.Page, error)
	Commit func([]Change) error
	// Standard says what a run is measured against, given its job's earlier runs.
	Standard func(r *run.Run, past []run.Run) recorder.Standard
	// UnderWay reports whether a conversation's unfinished last turn may yet go on.
	UnderWay func(*Turn) bool
	// Progress is told of each conversation.
	Progress func(done, total int)
}

// A Change adds a run, removes some, or both.
type Change struct {
	// Run has its steps, and Turn is what it was made from.
	Run  *run.Run
	Turn run.Turn
	// Remove holds the other runs of the same turn.
	Remove []run.Run
}

// Tally counts the turns of an import by what became of them.
type Tally struct {
	Added    int `json:"added" doc:"Runs that were new."`
	Replaced int `json:"replaced" doc:"Broken runs that history told better."`
	Known    int `json:"known" doc:"Turns that were already stored."`
	Flagged  int `json:"flagged" doc:"How many of the added and replaced runs are flagged."`
	// Pending is when the oldest turn began that was left because it is under way.
	Pending time.Time `json:"-"`
}

// Import reads a and adds what became of its turns to the tally. After an
// error it can simply be repeated.
func (im Importer) Import(ctx context.Context, a *Archive, tally *Tally) error {
	p := pass{Importer: im, tally: tally, jobs: jobRuns{}, readUntil: map[string]time.Time{}}
	for c := range a.Conversations(ctx, im.Since) {
		if err := p.conversation(c.Turns); err != nil {
			return err
		}
		im.Progress(c.Done, c.Total)
	}
	if err := p.commit(); err != nil {
		return err
	}
	return ctx.Err()
}

// A pass is one import of one archive.
type pass struct {
	Importer
	tally *Tally

	jobs      jobRuns
	readUntil map[string]time.Time // how far each job's stored runs are in jobs

	batch        []Change
	steps, bytes int
}

func (p *pass) conversation(turns []Turn) error {
	stored, err := p.storedRuns(turns)
	if err != nil {
		return err
	}
	d := newDrafts(turns, p.Profile)
	for i, same := range match(d, stored) {
		t := &turns[i]
		switch kept := keeper(t, same); {
		case t.StartedAt.Before(p.Floor):
		case kept != nil && kept.Ending == run.Open, kept == nil && i == len(turns)-1 && t.Ending == run.BrokeOff && p.UnderWay(t):
			if p.tally.Pending.IsZero() || t.StartedAt.Before(p.tally.Pending) {
				p.tally.Pending = t.StartedAt
			}
		case kept != nil:
			p.tally.Known++
			if id := kept.ID; len(same) > 1 {
				p.batch = append(p.batch, Change{Remove: slices.DeleteFunc(same, func(r run.Run) bool { return r.ID == id })})
			}
		default:
			if err := p.add(d, i, same); err != nil {
				return err
			}
		}
	}
	if p.steps < batchSteps && p.bytes < batchBytes {
		return nil
	}
	return p.commit()
}

func (p *pass) storedRuns(turns []Turn) ([]run.Run, error) {
	var stored []run.Run
	asked := map[string]bool{}
	for i := range turns {
		for _, session := range turns[i].Sessions {
			if asked[session] {
				continue
			}
			asked[session] = true
			page, err := p.Runs(store.Query{Session: session})
			if err != nil {
				return nil, err
			}
			stored = append(stored, page.Runs...)
		}
	}
	return stored, nil
}

func (p *pass) add(d drafts, i int, replaced []run.Run) error {
	r := &d.at(i).Run
	if err := p.readJob(r); err != nil {
		return err
	}
	for _, old := range replaced {
		p.jobs.remove(old)
	}
	d.judge(i, p.Standard(r, p.jobs.before(r)))
	keepAcks(r, replaced)
	p.jobs.add(*r)

	if len(replaced) > 0 {
		p.tally.Replaced++
	} else {
		p.tally.Added++
	}
	if r.Verdict == run.Flagged {
		p.tally.Flagged++
	}
	p.batch = append(p.batch, Change{Run: r, Turn: d.turns[i].Turn, Remove: replaced})
	p.steps += len(r.Steps) + 1
	for _, call := range d.turns[i].Calls {
		p.bytes += len(call.Result)
	}
	return nil
}

// readJob brings in the job's stored runs up to r. Reading only what is new
// since the job's last run keeps a long history from costing more per run.
func (p *pass) readJob(r *run.Run) error {
	since := p.readUntil[r.JobID]
	if r.JobID == "" || since.After(r.StartedAt) {
		return nil
	}
	page, err := p.Runs(store.Query{Job: r.JobID, Since: since, Until: r.StartedAt, Limit: jobMemory})
	for _, past := range slices.Backward(page.Runs) {
		p.jobs.add(past)
	}
	p.readUntil[r.JobID] = r.StartedAt.Add(time.Microsecond)
	return err
}

func keepAcks(r *run.Run, replaced []run.Run) {
	for _, old := range replaced {
		for i := range r.Findings {
			f := &r.Findings[i]
			f.Acked = f.Acked || slices.ContainsFunc(old.Findings, func(o run.Finding) bool { return o.Acked && o.Rule == f.Rule })
		}
	}
}

func (p *pass) commit() error {
	batch := p.batch
	if p.batch, p.steps, p.bytes = nil, 0, 0; len(batch) == 0 {
		return nil
	}
	return p.Commit(batch)
}
