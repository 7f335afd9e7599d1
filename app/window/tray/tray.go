//go:build desktop || dev

package tray

import (
	"context"
	"embed"
	"runtime"
	"strings"
	"sync"

	"fyne.io/systray"
)

//go:embed icons
var icons embed.FS

// Actions are what the menu can do.
type Actions struct {
	Open func(route string)
	Mute func(on bool)
	Quit func()
}

// Tray is the icon. There is one per process. It is safe for concurrent use.
type Tray struct {
	actions Actions

	mu             sync.Mutex
	view, drawn    View
	headline, mute *systray.MenuItem // nil until the menu is built
	items          [maxItems]*systray.MenuItem
}

// New returns a tray that shows nothing until Start.
func New(actions Actions) *Tray {
	return &Tray{actions: actions, view: View{State: Blind, Headline: "Starting…", Mute: "Mute for an hour"}}
}

// Start shows the icon and serves its menu until ctx ends. On macOS it must be
// called on the main thread, before the window's loop begins.
func (t *Tray) Start(ctx context.Context) {
	systray.SetOnTapped(t.tapped())
	ready := func() { t.build(ctx) }
	if runtime.GOOS != "windows" {
		// The icon goes with the process; the library's own ending can panic.
		start, _ := systray.RunWithExternalLoop(ready, nil)
		start()
		return
	}
	go func() {
		runtime.LockOSThread() // Windows sends messages to the thread that made the icon
		systray.Run(ready, nil)
	}()
}

// Stop removes the icon, which Windows would go on showing.
func (t *Tray) Stop() {
	if runtime.GOOS == "windows" {
		systray.Quit()
	}
}

// tapped follows each system's habit: on macOS a click opens the menu.
func (t *Tray) tapped() func() {
	if runtime.GOOS == "darwin" {
		return nil
	}
	return func() { t.actions.Open("") }
}

func (t *Tray) build(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	add := func(label string, act func(View)) *systray.MenuItem {
		item := systray.AddMenuItem(label, "")
		go t.serve(ctx, item, act)
		return item
	}
	if runtime.GOOS != "darwin" { // there it would stand beside the icon
		systray.SetTitle("Lookout")
	}
	add("Open Lookout", func(View) { t.actions.Open("") })
	systray.AddSeparator()
	t.headline = add("", func(v View) {
		if v.State == Blind {
			t.actions.Open("/settings/doctor")
		} else {
			t.actions.Open("/now")
		}
	})
	for i := range t.items {
		t.items[i] = add("", func(v View) { t.actions.Open(v.Items[i].Route) })
	}
	systray.AddSeparator()
	t.mute = add("", func(v View) { t.actions.Mute(!v.Muted) })
	add("Quit (recording goes on)", func(View) { t.actions.Quit() })
	t.draw()
}

func (t *Tray) serve(ctx context.Context, item *systray.MenuItem, act func(View)) {
	for {
		select {
		case <-item.ClickedCh:
			t.mu.Lock()
			view := t.drawn
			t.mu.Unlock()
			act(view)
		case <-ctx.Done():
			return
		}
	}
}

// Show changes the icon and the menu.
func (t *Tray) Show(view View) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.view = view
	if t.headline != nil && view != t.drawn {
		t.draw()
	}
}

func (t *Tray) draw() {
	defer func() { _ = recover() }() // the library panics once the session bus is gone
	if t.view.State != t.drawn.State {
		systray.SetIcon(icon(t.view.State))
	}
	systray.SetTooltip("Lookout: " + t.view.Headline)
	t.headline.SetTitle(t.view.Headline)
	t.mute.SetTitle(t.view.Mute)
	for i, item := range t.items {
		item.SetTitle(withoutMnemonics(t.view.Items[i].Label))
		if t.view.Items[i].Label == "" {
			item.Hide()
		} else {
			item.Show()
		}
	}
	t.drawn = t.view
}

func icon(state State) []byte {
	format := ".png"
	if runtime.GOOS == "windows" {
		format = ".ico"
	}
	data, _ := icons.ReadFile("icons/" + string(state) + format) // every state has both
	return data
}

// withoutMnemonics doubles the sign that a menu would swallow.
func withoutMnemonics(label string) string {
	switch runtime.GOOS {
	case "darwin":
		return label
	case "windows":
		return strings.ReplaceAll(label, "&", "&&")
	default:
		return strings.ReplaceAll(label, "_", "__")
	}
}
