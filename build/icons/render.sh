#!/bin/sh
# Renders the SVG icons to the bitmaps that are committed beside the code.
# Needs Chromium and ImageMagick.
set -eu
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# render NAME draws build/icons/NAME.svg at 1024 pixels.
render() {
	echo "<body style='margin:0'><img width=1024 src='file://$PWD/build/icons/$1.svg'>" >"$work/page.html"
	"${CHROMIUM:-chromium}" --headless --no-sandbox --hide-scrollbars --user-data-dir="$work/profile" \
		--default-background-color=00000000 --window-size=1024,1300 --screenshot="$work/shot.png" "$work/page.html" >/dev/null 2>&1
	convert "$work/shot.png" -crop 1024x1024+0+0 +repage -strip "$work/$1.png"
}

render lookout
cp "$work/lookout.png" build/appicon.png
convert build/appicon.png -resize 256x256 -strip app/window/icon.png
convert build/appicon.png -define icon:auto-resize=256,48,32,16 build/windows/icon.ico
for state in idle working attention blind; do
	render "tray-$state"
	convert "$work/tray-$state.png" -resize 64x64 -strip "PNG32:app/window/tray/icons/$state.png"
	convert "$work/tray-$state.png" -define icon:auto-resize=32,16 "app/window/tray/icons/$state.ico"
done
