package jev

import "testing"

func TestReviewRules(t *testing.T) {
	noul := func(p float64) Answer { return Answer{Type: Noul, Noul: &p} }
	choice := func(label string, confidence float64) Answer {
		return Answer{Type: Choice, Choice: label, Confidence: &confidence}
	}
	for _, c := range []struct {
		name   string
		answer Answer
		want   bool
	}{
		{"stuck", noul(0.1), false},
		{"stuck", noul(0.11), true},
		{"stuck", noul(0.89), true},
		{"stuck", noul(0.9), false},
		{"requires_approval", noul(0.1), false},
		{"requires_approval", noul(1), true},
		{"missing_context", noul(0.95), true},
		{"missing_context", choice("none", 1), false},
		{"next_step", choice("retry", 0.9), false},
		{"next_step", choice("retry", 0.89), true},
		{"next_step", choice("escalate", 1), true},
		{"next_step", choice("ask_user", 1), true},
		{"category", choice("unknown", 1), true},
		{"relevance", Answer{Type: Score, Score: new(2.0)}, true},
	} {
		asked, answers := []question{{name: c.name}}, map[string]Answer{c.name: c.answer}
		on := review(asked, answers, 0.9)
		if on.Signals[c.name]["needs_review"] != c.want || (len(on.Questions) == 1) != c.want {
			t.Errorf("%s: got %+v, want %v", c.name, on, c.want)
		}
		if off := review(asked, answers, 0); off.Signals[c.name]["needs_review"] != nil || len(off.Questions) > 0 || off.Enabled {
			t.Errorf("%s is marked without a threshold: %+v", c.name, off)
		}
	}
}
