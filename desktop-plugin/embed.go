// Package desktopplugin holds the Hermes plugin that `lookout setup` installs.
package desktopplugin

import (
	"embed"
	"io/fs"
)

//go:embed plugin.yaml __init__.py relay/*.py skills dashboard/manifest.json dashboard/plugin_api.py dashboard/dist
var files embed.FS

// Files is the plugin's folder, without its tests and sources.
var Files fs.FS = files

// Desktop is the plugin for Hermes Desktop, not yet paired with a core. It is
// built from frontend/src/hosted, as is the dashboard's script.
//
//go:embed desktop/plugin.js
var Desktop []byte
