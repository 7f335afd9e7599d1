// Package desktopplugin holds the Hermes plugin that `lookout setup` installs.
package desktopplugin

import (
	"embed"
	"io/fs"
)

//go:embed plugin.yaml __init__.py relay/*.py skills
var files embed.FS

// Files is the plugin's folder, without its tests and sources.
var Files fs.FS = files
