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
	discover         func() (string, bool)
	seesInstallation bool
}

// Ambient is the environment of this process, under an OpenClaw profile if one is named.
func Ambient(lookup func(string) (string, bool), profile string) Environment {
	atStart := sync.OnceValue(func() scope { return scope{process: lookup}.underProfile(profile).withStateDotenvs() })
	return Environment{
		atStart: atStart, loaded: sync.OnceValue(func() scope { return atStart().withConfigDotenvs() }),
		discover: sync.OnceValues(func() (string, bool) { return atStart().discover() }),
	}
}

// The variables that say where the config is.
const (
	configPathVariable = "OPENCLAW_CONFIG_PATH"
	stateDirVariable   = "OPENCLAW_STATE_DIR"
	profileVariable    = "OPENCLAW_PROFILE"
)

// FileName is what OpenClaw calls its config.
const FileName = "openclaw.json"

// legacyDir is the state directory of OpenClaw under its old name.
const legacyDir = ".clawdbot"

// Discover returns the config that OpenClaw would load. If there is none, path
// is where OpenClaw would create it.
func (e Environment) Discover() (path string, exists bool) { return e.discover() }

func (s scope) discover() (path string, exists bool) {
	candidates := slices.Concat(configsIn(s.profileDir("")), configsIn(filepath.Join(s.home(), legacyDir)))
	if named := s.path(configPathVariable); named != "" {
		candidates = []string{named}
	} else if dir := s.path(stateDirVariable); dir != "" {
		candidates = configsIn(dir)
	}
	i := slices.IndexFunc(candidates, isOnDisk)
	return candidates[max(0, i)], i >= 0
}

func isOnDisk(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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

// ExpandHome puts OpenClaw's home, if the environment has one, in the place of a leading ~.
func (e Environment) ExpandHome(path string) string {
	if e.loaded == nil {
		return path
	}
	return expandTilde(path, e.loaded().home())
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
	set := map[string]string{profileVariable: profile, stateDirVariable: dir, configPathVariable: config}
	return scope{process: func(name string) (string, bool) {
		value, isSet := s.process(name)
		return cmp.Or(set[name], value), isSet || set[name] != ""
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
