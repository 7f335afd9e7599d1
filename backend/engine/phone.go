package engine

// Phone sends alerts to channels.
type Phone struct{ e *Engine }

func (e *Engine) openPhone() error {
	e.Phone = &Phone{e}
	return nil
}
