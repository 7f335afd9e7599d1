package api

import (
	"context"
	"time"

	"lookout/backend/alert"
	"lookout/backend/engine"
)

type alertsQuery struct {
	All bool `query:"all" doc:"Include those that were cleared or dismissed."`
}

// Muting asks for quiet.
type Muting struct {
	Minutes int `json:"minutes" minimum:"0" maximum:"10080" doc:"Zero ends a mute."`
}

func (r *routes) alerts() {
	route(r, "GET /api/alerts", "List the open alerts, newest first", func(ctx context.Context, q *alertsQuery) ([]alert.Alert, error) {
		return r.e.Alerts.List(ctx, q.All), nil
	})
	route(r, "POST /api/alerts/{id}/dismiss", "Close an alert until its cause occurs again", func(_ context.Context, in *byID) (alert.Alert, error) {
		return r.e.Alerts.Dismiss(in.ID)
	})
	route(r, "GET /api/alerts/mute", "Tell whether announcements are held back", func(context.Context, *none) (engine.Mute, error) {
		return r.e.Alerts.Muted(), nil
	})
	route(r, "POST /api/alerts/mute", "Hold back announcements for a time", func(_ context.Context, in *body[Muting]) (engine.Mute, error) {
		return r.e.Alerts.Mute(time.Duration(in.Body.Minutes) * time.Minute), nil
	})
}
