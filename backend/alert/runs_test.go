package alert

import (
	"testing"
	"time"

	"lookout/backend/run"
)

func TestOnlyAWitnessedRunWithAnUnacknowledgedWarningIsACause(t *testing.T) {
	warning := run.Finding{Rule: "loop", Severity: run.Warning}
	for _, tt := range []struct {
		origin  run.Origin
		finding run.Finding
		want    bool
	}{
		{run.Live, warning, true},
		{run.Bridged, warning, true},
		{run.Imported, warning, false},
		{run.Demo, warning, true},
		{run.Live, run.Finding{Severity: run.Note}, false},
		{run.Live, run.Finding{Severity: run.Warning, Acked: true}, false},
	} {
		if _, got := Flagged(&run.Run{Origin: tt.origin, Findings: []run.Finding{tt.finding}}); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}

func TestDeafness(t *testing.T) {
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	ago := func(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }
	on := Hearing{Enabled: true, Installed: true, Since: ago(600)}
	heard := func(h Hearing, seconds int) Hearing {
		h.HeardAt = ago(seconds)
		return h
	}
	for name, tt := range map[string]struct {
		hearing Hearing
		call    int
		want    bool
	}{
		"works unheard":                    {heard(on, 300), 20, true},
		"works and was never heard":        {on, 20, true},
		"removed, and worked while down":   {heard(Hearing{Since: ago(5)}, 300), 200, true},
		"was heard":                        {heard(on, 21), 20, false},
		"its event is on the way":          {heard(on, 300), 1, false},
		"idle since before the core began": {heard(on, 9000), 700, false},
		"never set up":                     {Hearing{Since: ago(600)}, 20, false},
	} {
		if _, got := tt.hearing.Deaf(now, ago(tt.call)); got != tt.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
