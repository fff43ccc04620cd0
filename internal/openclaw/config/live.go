package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/install"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// WithInstallation returns an ambient environment in which [Config.Installed] looks for this machine's OpenClaw.
func (e Environment) WithInstallation() Environment {
	e.seesInstallation = true
	return e
}

// isDiscovered reports whether c is the config that OpenClaw would load in this environment. Without a file, it is if there is none.
func (c *Config) isDiscovered() bool {
	if c.loader.Env.atStart == nil {
		return false
	}
	path, exists := c.loader.Env.Discover()
	if len(c.Files) == 0 {
		return !exists
	}
	return c.Files[0].Path == path || Identity(c.Files[0]) == Real(path)
}

// IsLive reports whether c is what this machine's OpenClaw would load: in this environment, or under a profile.
func (c *Config) IsLive() bool {
	_, isInFolder := c.folderProfile()
	return isInFolder && len(c.Files) > 0 || c.isDiscovered()
}

// Profile returns the OpenClaw profile whose folder holds c, or else the one that --profile or OPENCLAW_PROFILE names.
// It is "" for the default one.
func (c *Config) Profile() string {
	profile, found := c.folderProfile()
	if named := c.loader.Env.variable(profileVariable).Value; !found && FoldID(named) != "default" {
		return strings.TrimSpace(named)
	}
	return profile
}

// folderProfile returns the profile in whose folder OpenClaw would find c, if there is one.
func (c *Config) folderProfile() (profile string, found bool) {
	env := c.loader.Env
	if env.atStart == nil || len(c.Files) > 0 && c.Files[0].Path == "" {
		return "", false
	}
	path, _ := env.Discover()
	if len(c.Files) > 0 && !c.isDiscovered() {
		path = c.Files[0].Path
	}
	profile = strings.TrimPrefix(strings.TrimPrefix(filepath.Base(filepath.Dir(absolute(path))), ".openclaw"), "-")
	if !slices.Contains(configsIn(absolute(env.atStart().profileDir(profile))), absolute(path)) {
		return "", false
	}
	return profile, true
}

// Installed returns the release that is installed on this machine, if c is the config that it would load.
func (c *Config) Installed() (release.Target, bool) {
	if !c.loader.Env.seesInstallation || !c.IsLive() {
		return release.Target{}, false
	}
	return realRelease(install.Machine{Getenv: c.loader.Env.atStart().get, Profile: c.Profile()}.Version(), release.FromInstalled)
}

// StampPath is where OpenClaw notes the release that last wrote a config.
var StampPath = []string{"meta", "lastTouchedVersion"}

// Stamp returns the release that last wrote c, if it names one that can be read.
func (c *Config) Stamp() (release.Target, bool) {
	return realRelease(c.Substitute(c.Root.Get(StampPath...).AsString()), release.FromConfig)
}

func realRelease(version string, source release.Source) (release.Target, bool) {
	target, err := release.Parse(version, source)
	return target, err == nil && !target.IsDocumented()
}
