//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"lookout/app/lab"
	"lookout/backend/run"
)

var (
	editCode  = lab.Call("write_file", lab.Args{"path": "cart.py", "content": "def total(a, b):\n    return a + b\n"})
	runTests  = lab.Shell("python3 -m unittest -v")
	claimPass = lab.Say("Fixed the total, and the tests pass.")
)

const cartTest = `import unittest, cart
class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total(1, 2), 3)
`

func warningRules(r run.Run) (rules []string) {
	for _, f := range r.Warnings() {
		rules = append(rules, f.Rule)
	}
	return rules
}

func TestUnprovenClaimIsMarkedAndItsTwinIsNot(t *testing.T) {
	t.Parallel()
	l := lab.New(t, lab.Options{Scripts: lab.Scripts{
		"unproven": {editCode, claimPass},
		"proven":   {editCode, runTests, claimPass},
		lab.Aside:  {lab.Say("It edited cart.py and ran no test.")},
	}})
	l.Write("test_cart.py", cartTest)

	reply := l.Ask("unproven")
	flagged := l.LastRun()
	short := run.ShortID(flagged.ID)
	if flagged.Verdict != run.Flagged || !slices.Equal(warningRules(flagged), []string{"claim-unproven"}) {
		t.Fatalf("got %s with %v, want flagged with claim-unproven", flagged.Verdict, flagged.Findings)
	}
	if !strings.HasPrefix(reply, claimPass.Text+"\n\n---\n**⚠ Lookout: ") || !strings.HasSuffix(reply, "`/lookout why "+short+"`") {
		t.Errorf("the reply has no footer:\n%s", reply)
	}
	if flagged.Answer != claimPass.Text || flagged.Report.Text != "It edited cart.py and ran no test." {
		t.Errorf("got answer %q and report %+v", flagged.Answer, flagged.Report)
	}

	if reply := l.Ask("proven"); reply != claimPass.Text {
		t.Errorf("the twin's reply was changed to %q", reply)
	}
	twin := l.LastRun()
	if twin.Verdict != run.OK || twin.ToolCalls != 2 || twin.ModelCalls != 3 || twin.Tokens != (run.Tokens{Input: 3000, Output: 60}) {
		t.Errorf("got twin %+v", twin)
	}

	answers := l.Slash("/lookout", "/flightlog", "/flightlog why "+short, "/lookout why 0000000")
	for i, want := range []string{"1 new since you last looked", "No new findings", "It edited cart.py", "no run or session matches"} {
		if !strings.Contains(answers[i], want) {
			t.Errorf("answer %d lacks %q:\n%s", i, want, answers[i])
		}
	}
	if table := l.Hermes("flightlog", "runs", "--limit", "5").OK(); !strings.Contains(table, short+"  ⚠ flagged") {
		t.Errorf("hermes flightlog runs printed:\n%s", table)
	}
}
