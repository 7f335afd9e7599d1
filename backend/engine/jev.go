package engine

// Jev asks Jev.
type Jev struct{ e *Engine }

func (e *Engine) openJev() error {
	e.Jev = &Jev{e}
	return nil
}
