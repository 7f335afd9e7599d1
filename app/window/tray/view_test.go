package tray

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lookout/backend/alert"
)

func TestTheMostPressingStateShows(t *testing.T) {
	flagged := alert.Alert{Kind: alert.RunFlagged}
	for name, c := range map[string]struct {
		scene Scene
		want  State
	}{
		"no answer":                {Scene{}, Blind},
		"quiet":                    {Scene{Recording: true}, Idle},
		"a run":                    {Scene{Recording: true, OpenRuns: 1}, Working},
		"a run and an alert":       {Scene{Recording: true, OpenRuns: 1, Alerts: []alert.Alert{flagged}}, Attention},
		"set up, but unheard":      {Scene{Recording: true, Alerts: []alert.Alert{flagged, {Kind: alert.NotRecording}}}, Blind},
		"only a server is watched": {Scene{Alerts: []alert.Alert{{Kind: alert.NotRecording, Host: "vps"}}}, Attention},
	} {
		if got := c.scene.View(time.Now()).State; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheMenuListsTheLatestAlertsOnOneLineEach(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	scene := Scene{Recording: true, MutedUntil: now.Add(time.Hour), Alerts: slices.Repeat([]alert.Alert{{Title: strings.Repeat("long ", 50), JobID: "j"}}, 9)}
	scene.Alerts[0] = alert.Alert{Host: "vps", Title: "two\nlines\x1b", RunID: "a/b"}

	v := scene.View(now)
	if want := (Item{"vps: two lines", "/hosts/vps/runs/a%2Fb"}); v.Items[0] != want {
		t.Errorf("got %q, want %q", v.Items[0], want)
	}
	if last := v.Items[maxItems-1]; len([]rune(last.Label)) > maxWidth || last.Route != "/jobs/j" {
		t.Errorf("got %q", last)
	}
	if v.Headline != "9 alerts need attention" || v.Mute != "Unmute (muted until 13:00)" || scene.View(scene.MutedUntil).Muted {
		t.Errorf("got %+v", v)
	}
}
