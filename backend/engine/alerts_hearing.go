package engine

import (
	"context"
	"os"
	"time"

	"lookout/backend/alert"
	"lookout/backend/hermes"
	"lookout/backend/hermes/ledger"
)

// ears holds, by profile, what is known of Hermes's work apart from the
// recording. Only [Alerts.review] uses it, which the jobs' lock serialises.
type ears map[string]*ear

type ear struct {
	enabled bool
	// enabledAt is when this core saw the plugin being switched on.
	enabledAt time.Time
	stamp     ledger.Stamp
	modelCall time.Time
}

// listen finds the profiles in which Hermes works and nothing arrives.
func (a *Alerts) listen(ctx context.Context) finder {
	var causes []alert.Cause
	if a.e.storageError() != nil {
		causes = append(causes, alert.Unsaved())
	}
	current := ears{}
	for _, p := range hermes.Profiles(a.e.Root) {
		enabled := pluginEnabled(p)
		known := a.ears[p.Name]
		if known == nil {
			known = &ear{enabled: enabled}
		}
		if enabled && !known.enabled {
			known.enabledAt = time.Now()
		}
		known.enabled, current[p.Name] = enabled, known
		if cause, deaf := a.hear(ctx, p, known); deaf {
			causes = append(causes, cause)
		}
	}
	a.ears = current
	return finder{causes, func(deaf alert.Alert) bool {
		known := current[deaf.Profile]
		return deaf.Kind == alert.NotRecording &&
			(known == nil || known.enabledAt.After(deaf.RaisedAt) || a.e.lastHeard(deaf.Profile).After(deaf.RaisedAt))
	}}
}

func (a *Alerts) hear(ctx context.Context, p hermes.Profile, known *ear) (alert.Cause, bool) {
	_, missing := os.Stat(p.PluginDir(pluginName))
	h := alert.Hearing{Profile: p.Name, Enabled: known.enabled, Installed: missing == nil, HeardAt: a.e.lastHeard(p.Name), Since: a.e.startedAt}
	if known.enabledAt.After(h.Since) {
		h.Since = known.enabledAt
	}
	// While recording works, events are newer than the database, and it is not opened.
	db := ledger.State(p)
	after, expected := h.Expects()
	if stamp := db.Stamp(); expected && stamp != known.stamp && stamp.ModTime.After(after) {
		if at, err := db.LastModelCall(ctx); err == nil {
			known.stamp, known.modelCall = stamp, at
		}
	}
	return h.Deaf(time.Now(), known.modelCall)
}
