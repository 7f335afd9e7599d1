package hermes

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestCommandLinesAreToldApart(t *testing.T) {
	tests := []struct {
		line     string
		want     hermesCommand
		isHermes bool
	}{
		{"/v/bin/python3 /v/bin/hermes", hermesCommand{kind: CLIProcess}, true},
		{"hermes -z gateway", hermesCommand{kind: CLIProcess}, true},
		{"python3 -X utf8 -u /v/bin/hermes -p work chat -q hello", hermesCommand{CLIProcess, "work"}, true},
		{"python -m hermes_cli.main gateway run --replace", hermesCommand{kind: GatewayProcess}, true},
		{"python hermes_cli/main.py --profile=gateway gateway", hermesCommand{GatewayProcess, "gateway"}, true},
		{"python /src/gateway/run.py", hermesCommand{kind: GatewayProcess}, true},
		{`C:\v\Python.exe C:\v\Scripts\hermes.exe serve --port 0`, hermesCommand{kind: DesktopProcess}, true},
		{"hermes cron run 1f2e", hermesCommand{kind: CronProcess}, true},
		{"hermes-acp", hermesCommand{kind: EditorProcess}, true},
		{"hermes gateway status", hermesCommand{}, true},
		{"hermes cron list", hermesCommand{}, true},
		{"hermes plugins enable lookout", hermesCommand{}, true},
		{"python -c hermes", hermesCommand{}, false},
		{"python tool.py hermes gateway", hermesCommand{}, false},
		{"python -m tui_gateway", hermesCommand{}, false},
		{"", hermesCommand{}, false},
	}
	for _, tt := range tests {
		got, isHermes := parseHermesCommand(strings.Fields(tt.line))
		if got != tt.want || isHermes != tt.isHermes {
			t.Errorf("%q: got %+v, %v; want %+v, %v", tt.line, got, isHermes, tt.want, tt.isHermes)
		}
	}
}

// startIdleHermes runs a script named hermes that lives until the test ends.
func startIdleHermes(t *testing.T, home string, args ...string) int {
	t.Helper()
	script := filepath.Join(t.TempDir(), "hermes")
	if err := os.WriteFile(script, []byte("import sys\nprint(flush=True)\nsys.stdin.read()\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("python3", append([]string{script}, args...)...)
	cmd.Env = append(os.Environ(), "HERMES_HOME="+home)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
	})
	if _, err := stdout.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return cmd.Process.Pid
}

func TestProcessesListsOnlyTheAgentsOfThisRoot(t *testing.T) {
	root := t.TempDir()
	work := filepath.Join(root, "profiles", "work")
	if err := os.MkdirAll(work, 0o700); err != nil {
		t.Fatal(err)
	}
	gateway := startIdleHermes(t, work)
	if err := os.WriteFile(filepath.Join(work, "gateway.pid"), fmt.Appendf(nil, `{"pid": %d}`, gateway), 0o600); err != nil {
		t.Fatal(err)
	}
	want := map[int]string{gateway: "gateway work"}
	if chat := startIdleHermes(t, root, "-z", "hello"); runtime.GOOS != "darwin" { // macOS hides HERMES_HOME
		want[chat] = "cli default"
	}
	startIdleHermes(t, root, "plugins", "list")
	startIdleHermes(t, t.TempDir(), "gateway", "run")

	found := Processes(t.Context(), root)
	if len(found) != len(want) {
		t.Fatalf("found %+v, want %v", found, want)
	}
	for _, p := range found {
		if got := string(p.Kind) + " " + p.Profile; got != want[p.PID] {
			t.Errorf("process %d is %q, want %q", p.PID, got, want[p.PID])
		}
		if p.MemoryBytes == 0 || time.Since(p.StartedAt).Abs() > time.Hour {
			t.Errorf("process %d was not measured: %+v", p.PID, p)
		}
	}
}

func TestLoadIsMeasuredSinceTheLastSample(t *testing.T) {
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	var meter ProcessMeter
	meter.take([]Process{{PID: 1, StartedAt: now.Add(-time.Hour), CPUSeconds: 600}}, now)
	meter.take([]Process{
		{PID: 1, StartedAt: now.Add(-time.Hour), CPUSeconds: 601},
		{PID: 2, StartedAt: now.Add(2 * time.Second), CPUSeconds: 3},
	}, now.Add(4*time.Second))
	if old, young := meter.sample[0].CPUPercent, meter.sample[1].CPUPercent; old != 25 || young != 150 {
		t.Errorf("got %v%% and %v%%, want 25%% and 150%%", old, young)
	}
}
