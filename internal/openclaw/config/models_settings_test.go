package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

// The folders are those that resolveEffectiveAgentDir and resolveAgentWorkspaceDir of real 2026.9.6 returned.
func TestSettingsAreWhereOpenClawLooks(t *testing.T) {
	recorded, err := os.ReadFile("testdata/folders.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	path := filepath.Join(home, "etc", "openclaw.json")
	for line := range strings.Lines(strings.ReplaceAll(string(recorded), "$HOME", filepath.ToSlash(home))) {
		var r struct {
			Agents json.RawMessage
			Env    texts
			Want   map[string][2]string
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		r.Env["HOME"], r.Env["OPENCLAW_CONFIG_PATH"] = home, path
		testkit.Lay(t, home, texts{"etc/openclaw.json": "{agents: " + string(r.Agents) + "}"})
		c, err := config.Loader{Env: config.Ambient(testkit.Variables(r.Env), "")}.LoadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, agent := range c.Agents() {
			folders := r.Want[agent.ID]
			want := []string{filepath.Join(folders[0], "settings.json"), filepath.Join(folders[1], ".openclaw", "settings.json")}
			if got := c.SettingsPaths(agent); !slices.Equal(got, want) {
				t.Errorf("%sagent %s: got %v", line, agent.ID, got)
			}
		}
	}
}
