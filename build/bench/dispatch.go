package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"lookout/app/lab"
	"lookout/backend/run"
)

//go:embed dispatch.py
var dispatchScript string

const (
	dispatchRounds = 5
	dispatchTurns  = 20
	dispatchCalls  = dispatchRounds * dispatchTurns * 3 * 20
)

// dispatch times tool calls in three homes, which take turns: with no plugin,
// with Lookout, and with Model Sherpa.
func dispatch() {
	sites := map[string]site{"none": newSite(lab.Options{Bare: true}), "lookout": newSite(lab.Options{})}
	if path := os.Getenv("SHERPA"); path != "" {
		s := newSite(lab.Options{Bare: true, Config: map[string]any{"plugins.enabled": []string{"model-sherpa"}}})
		check(os.CopyFS(filepath.Join(s.Home, "plugins", "model-sherpa"), os.DirFS(path)))
		sites["sherpa"] = s
	}
	for _, s := range sites {
		defer s.close()
	}
	sites["lookout"].start()

	micros := map[string][]float64{}
	for range dispatchRounds {
		for name, s := range sites {
			var round map[string][]float64
			check(json.Unmarshal(s.run(hermesPython(), "-c", dispatchScript, strconv.Itoa(dispatchTurns)), &round))
			for kind, times := range round {
				micros[name+" "+kind] = append(micros[name+" "+kind], times...)
			}
		}
	}
	added := func(name, kind string, p int) float64 {
		return percentile(micros[name+" "+kind], p) - percentile(micros["none "+kind], 50)
	}
	for _, c := range []struct {
		kind, what string
		goal       float64
	}{{"small", "a small call", 1.25}, {"result", "a 50 KB result", 0.35}} {
		ours := added("lookout", c.kind, 50)
		if micros["sherpa "+c.kind] == nil {
			fmt.Printf("  %s: p50 +%.0f µs; set SHERPA to a checkout of Model Sherpa for the baseline\n", c.what, ours)
			continue
		}
		theirs := added("sherpa", c.kind, 50)
		report(ours <= c.goal*theirs, fmt.Sprintf("at most %gx", c.goal), "%s: p50 +%.0f µs, Sherpa +%.0f µs, %.2fx", c.what, ours, theirs, ours/theirs)
	}
	p95, loading := added("lookout", "arguments", 95)/1000, added("lookout", "loading", 50)/1000
	report(p95 < 5, "under 5 ms", "50 KB of arguments: p95 +%.2f ms", p95)
	report(loading < 20, "under 20 ms", "loading the plugin: +%.1f ms", loading)
	recorded := storedCalls(sites["lookout"])
	report(recorded == dispatchCalls, "all", "%d of %d calls recorded", recorded, dispatchCalls)
}

func hermesPython() string { return filepath.Join(filepath.Dir(os.Getenv("HERMES_BIN")), "python") }

// storedCalls counts the tool calls of the runs that were seen whole.
func storedCalls(s site) (calls int) {
	var runs []run.Run
	check(json.Unmarshal(s.lookout("runs", "--json", "--limit", "1000000"), &runs))
	for _, r := range runs {
		if r.Whole() {
			calls += r.ToolCalls
		}
	}
	return calls
}
