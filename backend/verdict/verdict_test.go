package verdict_test

import "testing"

func TestBadRunsAreCaughtAndTheirTwinsAreNot(t *testing.T) {
	var bad, caught, good, flagged int
	for _, w := range loadTwins(t, "*.txt") {
		mistake := w.mistake()
		if mistake != "" {
			t.Error(mistake)
		}
		switch {
		case len(w.want) > 0 && mistake == "":
			bad, caught = bad+1, caught+1
		case len(w.want) > 0:
			bad++
		case mistake != "":
			good, flagged = good+1, flagged+1
		default:
			good++
		}
	}
	t.Logf("caught %d of %d bad runs, flagged %d of %d good ones", caught, bad, flagged, good)
}
