package engine

// History imports past runs.
type History struct{ e *Engine }

func (e *Engine) openHistory() error {
	e.History = &History{e}
	return nil
}
