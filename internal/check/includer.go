package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// IsNamedAsConfig reports whether path has a name that people give a main config.
func IsNamedAsConfig(path string) bool { return slices.Contains(configNames, filepath.Base(path)) }

var configNames = []string{config.FileName, "openclaw.json5", "clawdbot.json", "clawdbot.json5"}

// Includers finds the configs that include a file. It loads each config once,
// so make another after files have changed.
type Includers struct {
	Loader config.Loader
	// Also lists configs to try whatever their name and place.
	Also []string

	tried map[string]map[string]bool // by config, the real paths that it includes
}

// Of returns the configs that include path. OpenClaw confines an include to its
// config's directory, so they are looked for beside path and above it.
func (in *Includers) Of(path string) []string {
	var found []string
	file := config.Real(path)
	for _, candidate := range slices.Concat(configsAbove(path), in.Also) {
		isSame := func(other string) bool { return config.Real(other) == config.Real(candidate) }
		if in.includesOf(candidate)[file] && !slices.ContainsFunc(found, isSame) {
			found = append(found, candidate)
		}
	}
	return found
}

// configsAbove returns paths that are relative if path is.
func configsAbove(path string) []string {
	var candidates []string
	dir := filepath.Dir(path)
	for place, _ := filepath.Abs(dir); ; place = filepath.Dir(place) {
		for _, name := range configNames {
			candidates = append(candidates, filepath.Join(dir, name))
		}
		if place == filepath.Dir(place) {
			return candidates
		}
		dir = filepath.Join(dir, "..")
	}
}

func (in *Includers) includesOf(path string) map[string]bool {
	if includes, seen := in.tried[path]; seen {
		return includes
	}
	if in.tried == nil {
		in.tried = map[string]map[string]bool{}
	}
	includes := map[string]bool{}
	in.tried[path] = includes
	if info, err := in.Loader.Stat(path); err != nil || !info.Regular {
		return includes
	}
	if c, err := in.Loader.LoadFile(path); err == nil {
		for _, included := range c.Tried[1:] {
			includes[config.Real(included)] = true
		}
	}
	return includes
}

// LooksLikeConfig tells an OpenClaw config of any name from the other JSON files of a repository.
func LooksLikeConfig(source *syntax.File) bool {
	f, fault := syntax.Parse(source)
	if fault != nil {
		mentions := func(word string) bool { return strings.Contains(f.Text, word) }
		return mentions("lastTouchedVersion") || mentions("channels") && (mentions("telegram") || mentions("discord"))
	}
	has := func(path string) bool { return f.Root.Get(strings.Split(path, ".")...) != nil }
	isSection := func(name string) bool { return f.Root.Get("channels", name).Kind() == syntax.Object }
	return slices.ContainsFunc(telltales, has) || slices.ContainsFunc(keys.Latest().Channels(), isSection)
}

// telltales are keys that other programs' files are unlikely to have. A bare gateway or agents is too common.
var telltales = []string{
	"meta.lastTouchedVersion", "agents.defaults", "agents.list", "agents.entries", "models.providers",
	"gateway.mode", "gateway.bind", "gateway.controlUi", "gateway.tailscale", "plugins.entries",
}
