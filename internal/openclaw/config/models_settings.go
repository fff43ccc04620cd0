package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Number is a setting's value, and where it was written. The zero value is unset.
type Number struct {
	Value float64
	At    syntax.Span
}

// IsSet reports whether a file gives the number.
func (n Number) IsSet() bool { return n.At.File != nil }

// SettingsPaths returns where OpenClaw looks for an agent's settings.json: its own, and then
// the workspace's, which wins. A config that is not a file has none.
func (c *Config) SettingsPaths(agent Agent) []string {
	if len(c.Files) == 0 || c.Files[0].Path == "" {
		return nil
	}
	state, usualWorkspace := c.folders()
	resolve := func(dir string) string {
		if !c.isDiscovered() { // a copy has beside it what was below ~/.openclaw
			dir = strings.TrimPrefix(filepath.ToSlash(dir), "~/.openclaw/")
		}
		if dir = c.loader.Env.ExpandHome(dir); filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(state, dir)
	}
	agentDir := cmp.Or(c.text(agent.Entry.Get("agentDir")), filepath.Join("agents", agent.ID, "agent"))
	paths := []string{filepath.Join(resolve(agentDir), "settings.json")}
	if c.text(c.agentDefault("embeddedAgent", "projectSettingsPolicy")) == "ignore" {
		return paths
	}
	workspace, shared := c.text(agent.Entry.Get("workspace")), c.text(c.agentDefault("workspace"))
	switch owner, hasOwner := c.DefaultAgent(); {
	case workspace != "":
	case hasOwner && owner.ID == agent.ID:
		workspace = cmp.Or(shared, usualWorkspace)
	case shared != "":
		workspace = filepath.Join(shared, agent.ID)
	default:
		workspace = "workspace-" + agent.ID
	}
	return append(paths, filepath.Join(resolve(workspace), ".openclaw", "settings.json"))
}

// folders returns the state directory and the default workspace. They are the environment's for the config that OpenClaw would
// load there, which OPENCLAW_CONFIG_PATH may put anywhere. Any other config is taken for a copy of a whole state directory.
func (c *Config) folders() (state, workspace string) {
	if !c.isDiscovered() {
		return filepath.Dir(c.Files[0].Path), "workspace"
	}
	s := c.loader.Env.loaded()
	if state, workspace = s.path(stateDirVariable), "workspace"; state == "" {
		state, workspace = s.profileDir(""), filepath.Join(s.profileDir(s.get(profileVariable)), "workspace")
		if legacy := filepath.Join(s.home(), legacyDir); !isOnDisk(state) && isOnDisk(legacy) {
			state = legacy
		}
	}
	if dir := s.get("OPENCLAW_WORKSPACE_DIR"); dir != "" {
		workspace = absolute(dir)
	}
	return state, workspace
}

// SettingsError is a settings.json that is not a JSON object. OpenClaw passes over such a file without a word.
type SettingsError struct {
	At    syntax.Span
	Cause string
}

func (e *SettingsError) Error() string {
	return fmt.Sprintf("%s: %s, so OpenClaw ignores this whole file", Place(e.At), e.Cause)
}

// ReadSettings parses a settings.json. It returns nil if the file is missing or empty.
func (c *Config) ReadSettings(path string) (*syntax.File, error) {
	info, err := c.loader.Stat(path)
	if err != nil {
		return nil, nil //nolint:nilerr,nilnil // a path from another machine may be out of reach as well as missing
	}
	if !info.Regular {
		return nil, fmt.Errorf("cannot read %s: it is not a regular file", safetext.Escape(path))
	}
	source, err := c.loader.ReadFile(path)
	if err != nil || source.Text == "" {
		return nil, err
	}
	f, _, err := Parse(source)
	if err != nil {
		return nil, err
	}
	refuse := func(offset int, cause string) (*syntax.File, error) {
		return nil, &SettingsError{At: syntax.Span{File: f, Start: offset, End: offset}, Cause: cause}
	}
	notJSON, failed := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.Text), new(json.RawMessage)))
	switch {
	case strings.HasPrefix(f.Text, "\ufeff"):
		return refuse(0, "it starts with a byte order mark")
	case failed:
		return refuse(max(0, int(notJSON.Offset)-1), "this is not plain JSON, which has no comments, bare keys or trailing commas")
	case f.Root.Kind() != syntax.Object:
		return refuse(0, "it holds "+f.Root.Kind().String()+" and not an object")
	}
	return f, nil
}
