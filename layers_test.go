package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// imports returns what each package imports outside its tests, in the build with the window.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	ctx, all := build.Default, map[string][]string{}
	ctx.BuildTags = []string{"desktop", "production"}
	for _, top := range []string{"app", "backend"} {
		err := filepath.WalkDir(top, func(dir string, _ fs.DirEntry, err error) error {
			if pkg, notGo := ctx.ImportDir(dir, 0); notGo == nil {
				all[filepath.ToSlash(dir)] = pkg.Imports
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Contains(all["backend/engine"], "lookout/backend/store") {
		t.Fatal("the packages were not found")
	}
	return all
}

func layer(pkg string) int {
	switch {
	case strings.HasPrefix(pkg, "app/"):
		return 5
	case pkg == "backend/hook", pkg == "backend/api":
		return 4
	case pkg == "backend/demo":
		return 3
	case pkg == "backend/engine":
		return 2
	case pkg == "backend/run":
		return 0
	default:
		return 1
	}
}

func TestImportsRunDownward(t *testing.T) {
	for pkg, list := range imports(t) {
		for _, imported := range list {
			if ours, ok := strings.CutPrefix(imported, "lookout/"); ok && layer(ours) > layer(pkg) {
				t.Errorf("%s imports %s, which is above it", pkg, ours)
			}
			if strings.Contains(imported, "wailsapp") && !strings.HasPrefix(pkg, "app/window") {
				t.Errorf("%s imports Wails, which only app/window may", pkg)
			}
		}
	}
}

func TestJudgingAndAdvisingDoNoIO(t *testing.T) {
	outside := []string{
		"os", "os/exec", "io/fs", "net", "net/http", "syscall", "database/sql",
		"lookout/backend/store", "lookout/backend/hermes", "lookout/backend/textfile",
	}
	all := imports(t)
	for _, pure := range []string{"run", "shell", "facts", "verdict", "guard", "advisor", "answer", "activity", "recorder", "footer"} {
		if len(all["backend/"+pure]) == 0 {
			t.Errorf("backend/%s was not found", pure)
		}
		for _, imported := range all["backend/"+pure] {
			if slices.Contains(outside, imported) {
				t.Errorf("backend/%s imports %s", pure, imported)
			}
		}
	}
}
