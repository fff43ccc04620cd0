package check_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

func TestUnsavedFilesAreCheckedAndFixed(t *testing.T) {
	dir := t.TempDir()
	testkit.Lay(t, dir, map[string]string{"real/openclaw.json": "{}"})
	if err := os.Symlink("real", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	main, part := filepath.Join(dir, "link", "openclaw.json"), filepath.Join(dir, "link", "new", "part.json5")
	loader := config.Loader{}.WithTexts(map[string]string{
		main: `{ channels: { discord: { retry: { $include: "new/part.json5" } } } }`, part: "{ maxAttempts: 4 }",
	})
	r, err := check.File(loader, main, check.Options{Release: "2026.7.1"})
	if err != nil || len(r.Findings) != 2 || r.Findings[1].Rule() != "unknown-key" || r.Findings[1].Span.File.Path != part {
		t.Fatalf("got %+v, %v", r.Findings, err)
	}
	repair, err := check.Fix(r.Config, check.Options{Release: "2026.7.1"}, false)
	if err != nil || len(repair.Changes) != 1 || repair.Changes[0].Text != "{ attempts: 4 }" {
		t.Errorf("got %+v, %v", repair, err)
	}
}

func TestAMissingIncludeIsAmongThePathsTried(t *testing.T) {
	dir := t.TempDir()
	testkit.Lay(t, dir, map[string]string{"a": `{ $include: ["b", "c", "c"] }`, "b": "{}"})
	r, err := check.File(config.Loader{}, filepath.Join(dir, "a"), check.Options{})
	if want := []string{filepath.Join(dir, "a"), filepath.Join(dir, "b"), filepath.Join(dir, "c")}; err != nil ||
		!slices.Equal(r.Config.Tried, want) {
		t.Errorf("got %v, %v", r.Config.Tried, err)
	}
}

func TestLoadingLeavesTheFileAlone(t *testing.T) {
	f := &syntax.File{Text: "{} // one"}
	for range 2 {
		if c, err := (config.Loader{}).Load(f); err != nil || len(c.Files[0].Comments) != 1 || f.Root != nil {
			t.Fatalf("got %+v, %v", c, err)
		}
	}
}

func TestWhichFilesLookLikeConfigs(t *testing.T) {
	for text, want := range map[string]bool{
		`{ gateway: { mode: "local" } }`: true, `{ channels: { slack: {} } }`: true, `{ agents: { list: [] } }`: true,
		`{ gateway: { url: "x" } }`: false, `{ channels: ["slack"] }`: false, `[`: false,
	} {
		if check.LooksLikeConfig(&syntax.File{Text: text}) != want {
			t.Errorf("%s: got %v", text, !want)
		}
	}
}
