package engine

// Setup installs the plugin.
type Setup struct{ e *Engine }

func (e *Engine) openSetup() error {
	e.Setup = &Setup{e}
	return nil
}
