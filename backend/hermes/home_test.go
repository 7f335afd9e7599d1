package hermes

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func homeWith(t *testing.T, name, content string) Profile {
	t.Helper()
	profile := ProfileAt(t.TempDir())
	if err := os.WriteFile(filepath.Join(profile.Home, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return profile
}

func TestRootIsFoundFromAnyProfilesHome(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	want := filepath.Join(user, "data")
	for _, home := range []string{want, want + "/", filepath.Join(want, "profiles", "work"), "~/data"} {
		t.Setenv("HERMES_HOME", home)
		if got, err := Root(); got != want || err != nil {
			t.Errorf("HERMES_HOME=%s: got %q, %v", home, got, err)
		}
	}
}

func TestProfilesLeavesOutWhatHermesWouldRefuse(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"work", "a-1", ".trash", "Has Space", "default"} {
		if err := os.MkdirAll(filepath.Join(root, "profiles", name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	want := []Profile{{"default", root}, {"a-1", filepath.Join(root, "profiles", "a-1")}, {"work", filepath.Join(root, "profiles", "work")}}
	if diff := cmp.Diff(want, Profiles(root)); diff != "" {
		t.Error(diff)
	}
}

func TestAPluginLoadsOnlyIfItIsEnabledAndStillThere(t *testing.T) {
	profile := homeWith(t, "config.yaml", "plugins: {enabled: [flightlog, jev, removed]}")
	for folder, manifest := range map[string]string{
		"flightlog": "name: flightlog", "hermes-jev": "version: 1\r\nname: \"jev\" # the key\r\n", "rariflat": "name: rariflat",
	} {
		if err := os.MkdirAll(profile.PluginDir(folder), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(profile.PluginDir(folder), "plugin.yaml"), []byte(manifest), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for plugin, want := range map[string]bool{"flightlog": true, "jev": true, "removed": false, "rariflat": false} {
		if got := profile.Loads(plugin); got != want {
			t.Errorf("%s loads: %v", plugin, got)
		}
	}
}

func TestConfigIsReadAsHermesReadsIt(t *testing.T) {
	profile := homeWith(t, "config.yaml", "plugins: {enabled: [old]}\n"+
		"plugins:\n  enabled: [lookout, jev]\n  disabled: [jev]\n"+
		"display: {bell: off, word: 'off', 1: one}\n")
	config, err := profile.Config()
	if err != nil {
		t.Fatal(err)
	}
	if !config.Enabled("lookout") || config.Enabled("jev") || config.Enabled("old") {
		t.Errorf("plugins are read as %v", config.Lookup("plugins"))
	}
	for key, want := range map[string]any{"display.bell": false, "display.word": "off", "display.1": "one", "display.bell.deeper": nil} {
		if got := config.Lookup(key); got != want {
			t.Errorf("%s = %v, want %v", key, got, want)
		}
	}
}

func TestBrokenConfigNamesItsFile(t *testing.T) {
	_, err := homeWith(t, "config.yaml", "a: [").Config()
	if err == nil || !strings.Contains(err.Error(), "config.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestEnvReadsEverySpelling(t *testing.T) {
	profile := homeWith(t, ".env", "\ufeffA=plain\r\nnot a variable\r\nexport B = 'one $two' # note\r\nC=\"q\\\"x\"\r\nD=first\r\nD=a#b # note\r\n# E=no\r\n")
	for key, want := range map[string]string{"A": "plain", "B": "one $two", "C": `q"x`, "D": "a#b", "E": ""} {
		if got, err := profile.Env(key); got != want || err != nil {
			t.Errorf("%s = %q, %v; want %q", key, got, err, want)
		}
	}
}

func TestSetEnvKeepsOtherLines(t *testing.T) {
	profile := homeWith(t, ".env", "# mine\nexport A=1\nB=2\nA=3\nGONE=x")
	for _, edit := range [][2]string{{"A", `a "b" \`}, {"GONE", ""}, {"NEW", "n"}} {
		if err := profile.SetEnv(edit[0], edit[1]); err != nil {
			t.Fatal(err)
		}
		if got, _ := profile.Env(edit[0]); got != edit[1] {
			t.Errorf("%s reads back as %q", edit[0], got)
		}
	}
	if profile.SetEnv("A", "one\nB=two") == nil {
		t.Error("a value with a line break was saved")
	}
	data, _ := os.ReadFile(profile.EnvPath())
	if diff := cmp.Diff("# mine\nexport A=\"a \\\"b\\\" \\\\\"\nB=2\nNEW=n\n", string(data)); diff != "" {
		t.Error(diff)
	}
	if info, _ := os.Stat(profile.EnvPath()); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
