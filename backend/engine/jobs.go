package engine

// Jobs watches cron jobs.
type Jobs struct{ e *Engine }

func (e *Engine) openJobs() error {
	e.Jobs = &Jobs{e}
	return nil
}
