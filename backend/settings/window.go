package settings

// Window steers the window and the tray. It is read from the default profile.
type Window struct {
	StartAtLogin bool `yaml:"start_at_login" doc:"Start Lookout in the tray when you log in."`
	CloseToTray  bool `yaml:"close_to_tray" doc:"Keep Lookout in the tray when its window is closed."`
}

func defaultWindow() Window { return Window{CloseToTray: true} }
