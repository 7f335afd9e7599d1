package alert

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// desk is a book with a clock, and everything that it has announced.
type desk struct {
	*Book
	t      *testing.T
	now    time.Time
	hidden bool
	heard  []Notice
}

func newDesk(t *testing.T) *desk {
	d := &desk{Book: &Book{}, t: t, now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	d.look()
	return d
}

func (d *desk) look() {
	d.heard = append(d.heard, d.Notices(d.now, func(string) bool { return d.hidden })...)
}

// pass lets time go by with the machine awake.
func (d *desk) pass(span time.Duration) {
	for end := d.now.Add(span); d.now.Before(end); d.look() {
		d.now = d.now.Add(5 * time.Second)
	}
}

func (d *desk) flag(subject string) {
	d.now = d.now.Add(time.Millisecond)
	d.Raise(d.now, Cause{Kind: RunFlagged, Subject: subject, JobID: subject, Title: subject, Detail: "detail", At: d.now})
	d.look()
}

func (d *desk) sync(causes ...Cause) {
	d.now = d.now.Add(time.Millisecond)
	d.Sync(d.now, causes, func(a Alert) bool { return a.Kind != RunFlagged })
	d.look()
}

func (d *desk) restart() {
	d.t.Helper()
	saved, err := json.Marshal(d.Book)
	if err != nil {
		d.t.Fatal(err)
	}
	d.Book = &Book{}
	if err := json.Unmarshal(saved, d.Book); err != nil {
		d.t.Fatal(err)
	}
	d.look()
}

func (d *desk) dismissNewest() {
	d.t.Helper()
	if _, err := d.Dismiss(d.now, d.List(false)[0].ID[:6]); err != nil {
		d.t.Fatal(err)
	}
	d.look()
}

// expect checks the notices since the last check, by title, and the open alerts.
func (d *desk) expect(open int, titles ...string) {
	d.t.Helper()
	var got []string
	for _, n := range d.heard {
		if n.Withdrawn {
			n.Title = "withdrawn"
		}
		got = append(got, n.Title)
	}
	d.heard = nil
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", titles) || len(d.List(false)) != open {
		d.t.Fatalf("heard %q with %d open; want %q with %d", got, len(d.List(false)), titles, open)
	}
}

func TestRepeatsMergeAndRemindOnceADay(t *testing.T) {
	d := newDesk(t)
	d.flag("digest")
	d.flag("digest")
	d.restart()
	d.flag("digest")
	d.expect(1, "digest")
	if got := d.List(false)[0].Count; got != 3 {
		t.Errorf("count is %d, want 3", got)
	}
	d.pass(25 * time.Hour)
	d.expect(1)
	d.flag("digest")
	d.expect(1, "digest")
	d.pass(8 * 24 * time.Hour)
	d.expect(0, "withdrawn")
}

func TestAnAlertClearsWithItsCauseAndReturnsAsANewOne(t *testing.T) {
	d := newDesk(t)
	deaf := Cause{Kind: NotRecording, Title: "deaf"}
	d.sync(deaf)
	first := d.List(false)[0].ID
	d.Changed()
	d.sync(deaf)
	if d.Changed() {
		t.Error("a cause that merely stands changed the book")
	}
	d.sync()
	d.sync(deaf)
	d.expect(1, "deaf", "withdrawn", "deaf")
	if all := d.List(true); all[0].ID == first || all[1].State != Cleared {
		t.Errorf("got %+v, want a new alert above a cleared one", all)
	}
}

func TestDismissalHoldsUntilTheCauseOccursAgain(t *testing.T) {
	d := newDesk(t)
	failed := Cause{Kind: JobFailed, Subject: "backup", Title: "failed", At: d.now}
	d.sync(failed)
	d.dismissNewest()
	d.restart()
	d.sync(failed)
	d.expect(0, "failed", "withdrawn")
	failed.At = d.now
	d.sync(failed)
	d.expect(1, "failed")

	if _, err := d.Dismiss(d.now, ""); !errors.Is(err, ErrUnknown) {
		t.Errorf("an empty id gave %v", err)
	}
}

func TestADismissedStateReturnsOnlyAfterItHasEnded(t *testing.T) {
	d := newDesk(t)
	deaf := Cause{Kind: NotRecording, Title: "deaf"}
	d.sync(deaf)
	d.dismissNewest()
	d.sync(deaf)
	d.expect(0, "deaf", "withdrawn")
	d.sync()
	d.sync(deaf)
	d.expect(1, "deaf")
}

func TestMuteEndsInOneSummaryOfWhatIsStillOpen(t *testing.T) {
	d := newDesk(t)
	d.Mute(d.now.Add(time.Hour))
	d.flag("a")
	d.flag("b")
	d.flag("c")
	d.dismissNewest()
	d.restart()
	d.pass(59 * time.Minute)
	d.expect(2)
	d.pass(2 * time.Minute)
	d.expect(2, "2 things need your attention")
	d.dismissNewest()
	d.expect(1)
	d.dismissNewest()
	d.expect(0, "withdrawn")
}

func TestASleepEndsInOneSummaryWhileNewsDoesNotWait(t *testing.T) {
	d := newDesk(t)
	night := d.now.Add(time.Hour)
	d.now = d.now.Add(8 * time.Hour)
	d.sync(Cause{Kind: JobFailed, Subject: "backup", At: night})
	d.pass(30 * time.Second)
	d.Mirror(d.now, "vps", []Alert{{ID: "1", Kind: RunFlagged, State: Open, LastAt: night}})
	d.flag("news")
	d.expect(3, "news")
	d.pass(2 * time.Minute)
	d.expect(3, "2 things need your attention")
}

func TestAFloodIsSummedUp(t *testing.T) {
	d := newDesk(t)
	for i := range 12 {
		d.flag(fmt.Sprint(i))
	}
	d.pass(70 * time.Second)
	if body := d.heard[len(d.heard)-1].Body; !strings.HasSuffix(body, "9\nand 2 more") {
		t.Errorf("the summary reads %q", body)
	}
	d.expect(12, "0", "1", "2", "3", "4", "7 things need your attention")
}

func TestAnApprovalRemindsOnce(t *testing.T) {
	d := newDesk(t)
	d.sync(Cause{Kind: ApprovalWaiting, Title: "approve", At: d.now, Deadline: d.now.Add(5 * time.Minute)})
	if n := d.heard[0]; !n.Urgent || !strings.Contains(n.Body, "in 5m0s") {
		t.Errorf("got %+v, want an urgent notice with the time left", n)
	}
	d.pass(2 * time.Minute)
	d.expect(1, "approve")
	d.pass(3 * time.Minute)
	d.sync()
	d.expect(0, "approve", "withdrawn")
}

func TestAFailureThatWasJustFlaggedIsNotAnnouncedTwice(t *testing.T) {
	d := newDesk(t)
	d.flag("digest")
	d.sync(Cause{Kind: JobFailed, Subject: "digest", JobID: "digest", Title: "echo", At: d.now},
		Cause{Kind: JobFailed, Subject: "backup", JobID: "backup", Title: "other job", At: d.now})
	d.expect(3, "digest", "other job")
}

func TestAHostsAlertArrivesOnce(t *testing.T) {
	host, laptop := newDesk(t), newDesk(t)
	mirror := func() {
		laptop.Mirror(laptop.now, "vps", host.List(true))
		laptop.look()
	}
	host.flag("digest")
	mirror()
	laptop.restart()
	host.restart()
	host.flag("digest")
	mirror()
	laptop.sync()
	laptop.expect(1, "vps: digest")

	host.Mirror(host.now, "laptop", laptop.List(false))
	host.expect(1, "digest")

	laptop.dismissNewest()
	mirror()
	laptop.expect(0, "withdrawn")
	host.flag("digest")
	mirror()
	laptop.expect(1, "vps: digest")
	host.dismissNewest()
	mirror()
	laptop.expect(0, "withdrawn")
}

func TestHiddenDetailStaysOutOfNotices(t *testing.T) {
	d := newDesk(t)
	d.hidden = true
	d.flag("payroll")
	d.sync(Cause{Kind: MissedRun, Title: "payroll"}, Cause{Kind: RunStuck, Title: "payroll"})
	for _, n := range d.heard {
		if text := n.Title + n.Body; strings.Contains(text, "payroll") || strings.Contains(text, "detail") {
			t.Errorf("%q gives detail away", text)
		}
	}
	d.expect(3, "A run was flagged", "2 things need your attention")
}

func TestTextIsPlain(t *testing.T) {
	d := newDesk(t)
	d.flag("a\x1b[2Jb\r\nc\u202ed")
	d.expect(1, "a [2Jb c d")
}

func TestTheBookIsBounded(t *testing.T) {
	d := newDesk(t)
	d.Mute(d.now.Add(time.Hour))
	for i := range 2 * (keptOpen + keptClosed) {
		d.flag(fmt.Sprint(i))
	}
	if open, all := len(d.List(false)), len(d.List(true)); open != keptOpen || all > keptOpen+keptClosed+1 {
		t.Errorf("%d open of %d", open, all)
	}
}
