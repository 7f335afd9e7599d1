package engine

// Alerts holds the alerts.
type Alerts struct{ e *Engine }

func (e *Engine) openAlerts() error {
	e.Alerts = &Alerts{e}
	return nil
}
