package engine

// Activity follows the calls under way.
type Activity struct{ e *Engine }

func (e *Engine) openActivity() error {
	e.Activity = &Activity{e}
	return nil
}
