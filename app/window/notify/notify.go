// Package notify shows notifications through a freedesktop.org daemon.
//
// Wails can too, but it takes a dismissal for a click, sends the text as markup
// and cannot replace a notification.
package notify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	daemon = "org.freedesktop.Notifications"
	path   = "/org/freedesktop/Notifications"
	// patience allows for a daemon that the bus has to start first.
	patience = 5 * time.Second
)

// Message is one notification, in plain text.
type Message struct {
	// ID is the caller's. A message replaces an earlier one with the same ID.
	ID          string
	Title, Body string
	Urgent      bool
	// Route is what a click opens. A click does nothing else.
	Route string
}

// Daemon is the desktop's notification daemon. It is safe for concurrent use.
type Daemon struct {
	bus *dbus.Conn

	mu    sync.Mutex
	shown map[uint32]Message // by the daemon's id
}

// New returns the daemon on a session bus.
func New(bus *dbus.Conn) *Daemon { return &Daemon{bus: bus, shown: map[uint32]Message{}} }

// Show raises or replaces a notification.
func (d *Daemon) Show(m Message) error {
	var abilities []string
	if err := d.call("GetCapabilities").Store(&abilities); err != nil {
		return fmt.Errorf("reach the notification daemon: %w", err)
	}
	body := m.Body
	if slices.Contains(abilities, "body-markup") {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	const normal, critical, usualTimeout = byte(1), byte(2), int32(-1)
	hints := map[string]any{"desktop-entry": "lookout", "urgency": normal}
	if m.Urgent {
		hints["urgency"] = critical
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	var id uint32
	err := d.call("Notify", "Lookout", d.take(m.ID), "lookout", m.Title, body, []string{"default", "Open"}, hints, usualTimeout).Store(&id)
	if err != nil {
		return fmt.Errorf("show a notification: %w", err)
	}
	d.shown[id] = m
	return nil
}

// Withdraw takes a notification back, if it is still there.
func (d *Daemon) Withdraw(id string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if theirs := d.take(id); theirs != 0 {
		return d.call("CloseNotification", theirs).Err
	}
	return nil
}

// take forgets a message and returns the daemon's id for it, or zero.
func (d *Daemon) take(id string) (theirs uint32) {
	maps.DeleteFunc(d.shown, func(candidate uint32, m Message) bool {
		if m.ID == id {
			theirs = candidate
		}
		return m.ID == id
	})
	return theirs
}

// Listen calls open with the route of each clicked notification, until ctx ends.
func (d *Daemon) Listen(ctx context.Context, open func(route string)) error {
	if err := d.bus.AddMatchSignalContext(ctx, dbus.WithMatchSender(daemon), dbus.WithMatchInterface(daemon)); err != nil {
		return fmt.Errorf("listen for clicks on notifications: %w", err)
	}
	signals := make(chan *dbus.Signal, 32)
	d.bus.Signal(signals)
	defer d.bus.RemoveSignal(signals)
	for {
		select {
		case signal, connected := <-signals:
			if !connected {
				return nil
			}
			if m, ok := d.finish(signal); ok && signal.Name == daemon+".ActionInvoked" {
				open(m.Route)
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// finish returns and forgets the message that a signal says was clicked or closed.
func (d *Daemon) finish(signal *dbus.Signal) (Message, bool) {
	if len(signal.Body) == 0 || signal.Name != daemon+".ActionInvoked" && signal.Name != daemon+".NotificationClosed" {
		return Message{}, false
	}
	id, _ := signal.Body[0].(uint32)
	d.mu.Lock()
	defer d.mu.Unlock()
	m, ok := d.shown[id]
	delete(d.shown, id)
	return m, ok
}

func (d *Daemon) call(method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return d.bus.Object(daemon, path).CallWithContext(ctx, daemon+"."+method, 0, args...)
}
