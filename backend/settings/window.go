package settings

// Window steers the window and the tray.
type Window struct{}

func defaultWindow() Window { return Window{} }
