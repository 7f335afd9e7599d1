//go:build desktop || dev

package window

func leaveOwnConsole() {}
