package engine

// Tracing exports runs as traces.
type Tracing struct{ e *Engine }

func (e *Engine) openTracing() error {
	e.Tracing = &Tracing{e}
	return nil
}
