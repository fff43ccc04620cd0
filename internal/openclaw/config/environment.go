package config

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Environment is what surrounds a config: variables and .env files. The zero
// value has neither, and so gives the same results for everyone.
type Environment struct {
	// OpenClaw reads some .env files before it picks its config, and more beside that config.
	atStart, loaded  func() scope
	seesInstallation bool
}

// Ambient is the environment of this process, under an OpenClaw profile if one is named.
func Ambient(lookup func(string) (string, bool), profile string) Environment {
	atStart := sync.OnceValue(func() scope { return scope{process: lookup}.underProfile(profile).withStateDotenvs() })
	return Environment{atStart: atStart, loaded: sync.OnceValue(func() scope { return atStart().withConfigDotenvs() })}
}

// The variables that say where the config is.
const (
	configPathVariable = "OPENCLAW_CONFIG_PATH"
	stateDirVariable   = "OPENCLAW_STATE_DIR"
	profileVariable    = "OPENCLAW_PROFILE"
)

// FileName is what OpenClaw calls its config.
const FileName = "openclaw.json"

// Discover returns the config that OpenClaw would load. If there is none, path
// is where OpenClaw would create it.
func (e Environment) Discover() (path string, exists bool) {
	s := e.atStart()
	var candidates []string
	switch explicit, dir := s.path(configPathVariable), s.path(stateDirVariable); {
	case explicit != "":
		candidates = []string{explicit}
	case dir != "":
		candidates = configsIn(dir)
	default:
		candidates = append(configsIn(s.profileDir("")), configsIn(filepath.Join(s.home(), ".clawdbot"))...)
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(candidate); err == nil {
			return candidate, true
		}
	}
	return candidates[0], false
}

// NamesConfig reports whether a variable, a .env file or a profile asks for one config in particular.
func (e Environment) NamesConfig() bool { return e.atStart().get(configPathVariable) != "" }

func configsIn(dir string) []string {
	return []string{filepath.Join(dir, FileName), filepath.Join(dir, "clawdbot.json")}
}

// Variable is a variable's value, and where it was set.
type Variable struct {
	Value string
	// Span is zero for the process environment.
	Span syntax.Span
}

func (e Environment) variable(name string) Variable {
	if e.loaded == nil {
		return Variable{}
	}
	return e.loaded().variable(name)
}

// home is "" for the zero value.
func (e Environment) home() string {
	if e.loaded == nil {
		return ""
	}
	return e.loaded().home()
}

// ExpandHome puts OpenClaw's home in the place of a leading ~.
func (e Environment) ExpandHome(path string) string { return expandTilde(path, e.home()) }

func (e Environment) includeRoots() []string {
	var roots []string
	for _, root := range filepath.SplitList(e.variable("OPENCLAW_INCLUDE_ROOTS").Value) {
		root = strings.TrimSpace(root)
		if root != "" {
			roots = append(roots, expandTilde(root, e.home()))
		}
	}
	return roots
}

// scope is the variables that OpenClaw has at one stage of starting.
type scope struct {
	process func(string) (string, bool)
	dotenvs []dotenv // strongest first
}

type dotenv struct {
	path      string
	variables map[string]Variable
}

// The .env of the working directory may not set OpenClaw's own variables.
const workspaceDotenv = ".env"

// variable looks in the process and then the .env files. The first that sets the name wins, even if empty.
func (s scope) variable(name string) Variable {
	if value, set := s.process(name); set {
		return Variable{Value: value}
	}
	for _, d := range s.dotenvs {
		v, set := d.variables[name]
		if set && (d.path != workspaceDotenv || !strings.HasPrefix(name, "OPENCLAW_")) {
			return v
		}
	}
	return Variable{}
}

func (s scope) get(name string) string { return strings.TrimSpace(s.variable(name).Value) }

func (s scope) path(name string) string { return expandTilde(s.get(name), s.home()) }

func (s scope) home() string {
	system := cmp.Or(s.get("HOME"), s.get("USERPROFILE"))
	if system == "" { // as under some service managers
		if account, err := user.Current(); err == nil {
			system = account.HomeDir
		}
	}
	return expandTilde(cmp.Or(s.get("OPENCLAW_HOME"), system), system)
}

func expandTilde(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(home, rest)
	}
	return path
}

func (s scope) profileDir(profile string) string {
	if profile == "" || strings.EqualFold(profile, "default") {
		return filepath.Join(s.home(), ".openclaw")
	}
	return filepath.Join(s.home(), ".openclaw-"+profile)
}

// underProfile names a profile, and points the other two variables at it. One that is set stays,
// unless it merely names the place of the profile that the process was in.
func (s scope) underProfile(profile string) scope {
	if profile == "" {
		return s
	}
	inherited := absolute(s.profileDir(s.get(profileVariable)))
	dir, config := s.path(stateDirVariable), s.path(configPathVariable)
	follows := dir == "" || absolute(dir) == inherited
	if follows {
		dir = s.profileDir(profile)
	}
	if config == "" || follows && absolute(config) == filepath.Join(inherited, FileName) {
		config = filepath.Join(dir, FileName)
	}
	return scope{process: func(name string) (string, bool) {
		switch name {
		case stateDirVariable:
			return dir, true
		case configPathVariable:
			return config, true
		case profileVariable:
			return profile, true
		}
		return s.process(name)
	}}
}

// withStateDotenvs adds the files that can still choose the config. The gateway's counts only beside another.
func (s scope) withStateDotenvs() scope {
	gateway := s.gatewayDotenvs()
	s = s.with(workspaceDotenv, filepath.Join(cmp.Or(s.path(stateDirVariable), s.profileDir("")), ".env"))
	if len(s.dotenvs) == 0 {
		return s
	}
	return s.with(gateway...)
}

func (s scope) withConfigDotenvs() scope {
	dir := s.path(stateDirVariable)
	if config := s.path(configPathVariable); dir == "" && config != "" {
		dir = absolute(filepath.Dir(config))
	}
	return s.with(filepath.Join(cmp.Or(dir, s.profileDir("")), ".env")).with(s.gatewayDotenvs()...)
}

// gatewayDotenvs is empty for a state directory other than the default.
func (s scope) gatewayDotenvs() []string {
	if dir := s.path(stateDirVariable); dir != "" && absolute(dir) != absolute(s.profileDir("")) {
		return nil
	}
	return []string{filepath.Join(s.home(), ".config", "openclaw", "gateway.env")}
}

// with adds files, each once. OpenClaw passes over one that it cannot read.
func (s scope) with(paths ...string) scope {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || slices.ContainsFunc(s.dotenvs, func(d dotenv) bool { return d.path == path }) {
			continue
		}
		if f, err := ReadFile(path); err == nil {
			s.dotenvs = append(slices.Clip(s.dotenvs), dotenv{path, readAssignments(f)})
		}
	}
	return s
}
