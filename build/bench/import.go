package main

import (
	_ "embed"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"time"

	"lookout/app/lab"
)

//go:embed sessions.py
var sessionsScript string

const callsPerSession = 8

func importing() {
	small, _ := importSessions(1_000, "")
	large, peak := importSessions(10_000, os.Getenv("AGENTSVIEW"))
	report(large <= 12*small && peak < 200, "at most 12x, under 200 MiB", "1,000 sessions in %.2f s, 10,000 in %.2f s, %.1fx; at most %d MiB resident",
		small.Seconds(), large.Seconds(), float64(large)/float64(small), peak)
}

// importSessions times a first launch on a full state.db, and returns that with the core's peak memory in MiB.
func importSessions(count int, agentsview string) (took time.Duration, peak uint64) {
	s := newSite(lab.Options{Bare: true})
	defer s.close()
	s.run(hermesPython(), "-c", sessionsScript, strconv.Itoa(count))
	took = timed(func() {
		_, core := s.start()
		cmd, done := s.command(os.Getenv("LOOKOUT_BIN"), "import"), make(chan error)
		go func() { done <- cmd.Run() }()
		for {
			peak = max(peak, must(core.MemoryInfo()).RSS/mebibyte)
			select {
			case err := <-done:
				check(err)
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	if stored := storedCalls(s); stored != count*callsPerSession {
		log.Panicf("only %d calls were imported", stored)
	}
	if agentsview != "" {
		theirs := timeAgentsview(s, agentsview)
		report(took <= theirs, "no slower", "%d sessions in %.2f s, agentsview %.2f s", count, took.Seconds(), theirs.Seconds())
	}
	return took, peak
}

func timeAgentsview(s site, program string) time.Duration {
	// Whatever it would fetch from outside ends at this proxy.
	nowhere := httptest.NewServer(http.NotFoundHandler())
	defer nowhere.Close()
	s.Env["HTTPS_PROXY"], s.Env["HTTP_PROXY"] = nowhere.URL, nowhere.URL
	s.Env["AGENTSVIEW_NO_DAEMON"], s.Env["AGENTSVIEW_TELEMETRY_ENABLED"], s.Env["AGENTSVIEW_DISABLE_UPDATE_CHECK"] = "1", "0", "1"
	check(os.MkdirAll(s.Home+"/sessions", 0o700)) // it looks for state.db beside this folder
	var said []byte
	took := timed(func() { said = s.run(program, "sync") })
	fmt.Printf("  agentsview said: %q\n", said[max(0, len(said)-160):])
	return took
}
