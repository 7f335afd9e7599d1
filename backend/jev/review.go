package jev

import (
	"math"
	"slices"
)

// Review marks the answers that deserve a second look. Without a threshold it
// marks nothing, and says so with nulls rather than with false.
type Review struct {
	Enabled    bool              `json:"review_policy_enabled"`
	Threshold  *float64          `json:"threshold"`
	Calibrated bool              `json:"threshold_calibrated"`
	Questions  []string          `json:"review_questions"`
	Signals    map[string]Signal `json:"signals"`
	Note       string            `json:"note"`
	Standing
}

// Signal holds one answer's basis, needs_review, and either probability_yes or
// confidence. It is a map because a null there differs from a missing member.
type Signal map[string]any

const reviewNote = "These marks are an uncalibrated rule of thumb. An unmarked answer can be wrong, and no answer grants permission."

// reviewRules give the reasons to review an answer under threshold t.
var reviewRules = []struct {
	reason  string
	applies func(name string, a Answer, t float64) bool
}{
	{"It may be a risk", func(name string, a Answer, t float64) bool {
		return (name == "requires_approval" || name == "missing_context") && a.Type == Noul && *a.Noul > complement(t)
	}},
	{"Neither a clear yes nor a clear no", func(_ string, a Answer, t float64) bool {
		return a.Type == Noul && complement(t) < *a.Noul && *a.Noul < t
	}},
	{"It leaves the decision to someone else", func(_ string, a Answer, _ float64) bool {
		return slices.Contains([]string{"unknown", "ask_user", "escalate"}, a.Choice)
	}},
	{"The provider gave no confidence", func(_ string, a Answer, _ float64) bool {
		return a.Type != Noul && a.Confidence == nil
	}},
	{"Confidence is below the threshold", func(_ string, a Answer, t float64) bool {
		return a.Confidence != nil && *a.Confidence < t
	}},
}

// complement is 1-t as a decimal. In floating point 1-0.9 is less than 0.1,
// which would put an answer on the band's edge inside it.
func complement(t float64) float64 { return math.Round((1-t)*1e12) / 1e12 }

// reviewReason returns why an answer needs review, or "".
func reviewReason(name string, a Answer, threshold float64) string {
	for _, rule := range reviewRules {
		if rule.applies(name, a, threshold) {
			return rule.reason
		}
	}
	return ""
}

func review(asked []question, answers map[string]Answer, threshold float64) *Review {
	r := &Review{Questions: []string{}, Signals: map[string]Signal{}, Note: reviewNote, Standing: advisory}
	if threshold != 0 {
		r.Enabled, r.Threshold = true, &threshold
	}
	for _, q := range asked {
		a := answers[q.name]
		signal := Signal{"basis": "provider_confidence", "confidence": a.Confidence, "needs_review": nil}
		if a.Type == Noul {
			signal = Signal{"basis": "probability_band", "probability_yes": a.Noul, "needs_review": nil}
		}
		if r.Enabled {
			marked := reviewReason(q.name, a, threshold) != ""
			signal["needs_review"] = marked
			if marked {
				r.Questions = append(r.Questions, q.name)
			}
		}
		r.Signals[q.name] = signal
	}
	return r
}
