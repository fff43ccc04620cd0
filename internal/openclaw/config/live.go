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

// IsLive reports whether c is what this machine's OpenClaw would load: in this environment, or under a profile.
func (c *Config) IsLive() bool {
	_, isLive := c.liveProfile()
	return isLive
}

func (c *Config) liveProfile() (profile string, isLive bool) {
	env := c.loader.Env
	if env.atStart == nil || len(c.Files) > 0 && c.Files[0].Path == "" {
		return "", false
	}
	s := env.atStart()
	path, exists := env.Discover()
	if len(c.Files) == 0 {
		isLive = !exists
	} else if own := c.Files[0].Path; c.loader.Real(own) == c.loader.Real(path) {
		isLive = true
	} else {
		path = absolute(own)
	}
	profile = strings.TrimPrefix(strings.TrimPrefix(filepath.Base(filepath.Dir(path)), ".openclaw"), "-")
	if slices.Contains(configsIn(absolute(s.profileDir(profile))), absolute(path)) {
		return profile, isLive || len(c.Files) > 0
	}
	if profile = s.get("OPENCLAW_PROFILE"); strings.EqualFold(profile, "default") {
		profile = ""
	}
	return profile, isLive
}

// Installed returns the release that is installed on this machine, if c is the config that it would load.
func (c *Config) Installed() (release.Target, bool) {
	if !c.loader.Env.seesInstallation {
		return release.Target{}, false
	}
	profile, isLive := c.liveProfile()
	if !isLive {
		return release.Target{}, false
	}
	return realRelease(install.Machine{Getenv: c.loader.Env.atStart().get, Profile: profile}.Version(), release.FromInstalled)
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
