//go:build (desktop || dev) && !linux

package window

import (
	"context"
	"os"
	"strings"
	"sync/atomic"

	wailsrt "github.com/wailsapp/wails/v2/pkg/runtime"

	"lookout/app/window/notify"
)

// Available reports whether a window can be opened where the user is.
func Available() bool { return os.Getenv("SSH_CONNECTION") == "" }

// desktop is a session on macOS or Windows, which always has a tray.
type desktop struct {
	// notifies stays false on macOS outside an app bundle, where a notification would crash.
	notifies atomic.Bool
}

func openDesktop() *desktop {
	leaveOwnConsole()
	return &desktop{}
}

func (*desktop) mayGetTray() bool { return true }
func (*desktop) hasTray() bool    { return true }

func (d *desktop) listen(_, wails context.Context, open func(route string)) error {
	if err := wailsrt.InitializeNotifications(wails); err != nil {
		return err
	}
	d.notifies.Store(true)
	wailsrt.OnNotificationResponse(wails, func(result wailsrt.NotificationResult) {
		if route, ok := result.Response.UserInfo["route"].(string); ok && result.Error == nil {
			open(route)
		}
	})
	_, err := wailsrt.RequestNotificationAuthorization(wails)
	return err
}

func (d *desktop) show(wails context.Context, m notify.Message) error {
	if !d.notifies.Load() {
		return nil
	}
	// Windows gets the text in a CDATA section, which it must not be able to end.
	inert := strings.NewReplacer("]]>", "]] >").Replace
	return wailsrt.SendNotification(wails, wailsrt.NotificationOptions{
		ID: m.ID, Title: inert(m.Title), Body: inert(m.Body), Data: map[string]any{"route": m.Route},
	})
}

// withdraw does nothing on Windows, where Wails cannot take a toast back.
func (d *desktop) withdraw(wails context.Context, id string) error {
	if !d.notifies.Load() {
		return nil
	}
	return wailsrt.RemoveDeliveredNotification(wails, id)
}
