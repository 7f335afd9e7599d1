//go:build desktop || dev

package window

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// leaveOwnConsole closes the console that a double click opens. The program is
// built for the console so that its commands can print.
func leaveOwnConsole() {
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	var pids [2]uint32
	if sharers, _, _ := kernel.NewProc("GetConsoleProcessList").Call(uintptr(unsafe.Pointer(&pids)), uintptr(len(pids))); sharers == 1 {
		_, _, _ = kernel.NewProc("FreeConsole").Call() // a console that stays does no harm
	}
}
