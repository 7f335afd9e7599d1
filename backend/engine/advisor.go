package engine

// Advisor learns tools' reliability.
type Advisor struct{ e *Engine }

func (e *Engine) openAdvisor() error {
	e.Advisor = &Advisor{e}
	return nil
}
