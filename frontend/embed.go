// Package frontend holds the built page that the window and the browser show.
package frontend

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Assets returns the built page, with index.html at its root. It holds no page
// if the program was compiled before the front end was built.
func Assets() fs.FS {
	assets, _ := fs.Sub(dist, "dist") // fails only for an invalid name
	return assets
}
