package hook

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxSocketPath is the shortest limit among the systems that we run on.
const maxSocketPath = 103

// Listen opens a Unix socket in dir, or a loopback port where Python cannot
// use one. The caller must hold the folder's lock.
func Listen(dir string) (net.Listener, error) {
	if path := filepath.Join(dir, "hook.sock"); runtime.GOOS != "windows" && len(path) <= maxSocketPath {
		os.Remove(path) // left by a core that was killed
		if listener, err := net.Listen("unix", path); err == nil {
			return listener, nil
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the hook channel: %w", err)
	}
	return listener, nil
}
