// Package install finds the OpenClaw that is installed on this machine. It only reads files, and runs nothing.
package install

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

// Machine is where to look.
type Machine struct {
	// Getenv returns a variable of the user's shell.
	Getenv func(name string) string
	// Profile is the OpenClaw profile whose service counts, or "" for the default one.
	Profile string
}

// Version returns the version that the gateway's service runs; else that of openclaw on the PATH; else that in
// one of the usual prefixes. It returns "" if none is found, or if the first place that has any has two that differ.
func (m Machine) Version() string {
	for _, programs := range []func() []string{m.servicePrograms, m.onPath, m.inUsualPrefixes} {
		const mostWrappers = 4
		versions := m.versionsOf(programs(), mostWrappers)
		slices.Sort(versions)
		switch versions = slices.Compact(versions); {
		case len(versions) == 1:
			return versions[0]
		case len(versions) > 1:
			return ""
		}
	}
	return ""
}

func (m Machine) home() string { return cmp.Or(m.Getenv("HOME"), m.Getenv("USERPROFILE")) }

// onPath returns the openclaw that a shell would run.
func (m Machine) onPath() []string {
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		if found := launchersIn(dir); len(found) > 0 {
			return found
		}
	}
	return nil
}

// inUsualPrefixes serves a process with a bare PATH, such as a cron job or an editor.
func (m Machine) inUsualPrefixes() (found []string) {
	// npm, pnpm and OpenClaw's installer each take their place from a variable, if that is set.
	dirs := []string{"/usr/local/bin", "/usr/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin",
		filepath.Join(m.Getenv("APPDATA"), "npm")}
	if prefix := cmp.Or(m.Getenv("NPM_CONFIG_PREFIX"), m.Getenv("npm_config_prefix")); prefix != "" {
		dirs = []string{filepath.Join(prefix, "bin"), prefix}
	}
	dirs = append(dirs, m.Getenv("PNPM_HOME"), filepath.Join(cmp.Or(m.Getenv("OPENCLAW_PREFIX"), filepath.Join(m.home(), ".openclaw")), "bin"))
	for _, pattern := range []string{
		".local/bin", ".npm-global/bin", ".bun/bin", ".local/share/pnpm", "Library/pnpm", ".nix-profile/bin",
		".nvm/versions/node/*/bin", ".local/share/fnm/node-versions/*/installation/bin", ".volta/tools/image/packages/openclaw/bin",
		".asdf/installs/nodejs/*/bin", ".local/share/mise/installs/node/*/bin",
	} {
		matches, _ := filepath.Glob(filepath.Join(m.home(), pattern))
		dirs = append(dirs, matches...)
	}
	for _, dir := range dirs {
		found = append(found, launchersIn(dir)...)
	}
	return found
}

func launchersIn(dir string) []string {
	return slices.DeleteFunc([]string{filepath.Join(dir, "openclaw"), filepath.Join(dir, "openclaw.cmd")}, func(path string) bool {
		return !filepath.IsAbs(path) || !isFile(path)
	})
}

// versionsOf returns the versions of the packages that the programs are in, or that they start as wrappers.
func (m Machine) versionsOf(programs []string, wrappersLeft int) (versions []string) {
	for _, program := range programs {
		path, err := filepath.EvalSymlinks(program)
		if err != nil || !filepath.IsAbs(path) || !isFile(path) {
			continue
		}
		// The entry point is openclaw.mjs, or a file in dist.
		dir := filepath.Dir(path)
		if version := cmp.Or(packageVersion(dir), packageVersion(filepath.Dir(dir))); version != "" {
			versions = append(versions, version)
		} else if wrappersLeft > 0 {
			versions = append(versions, m.versionsOf(m.wrappedPrograms(path), wrappersLeft-1)...)
		}
	}
	return versions
}

// packageVersion returns the version of the npm package in dir, if that is OpenClaw.
func packageVersion(dir string) string {
	const head = 4 << 10 // OpenClaw's has 140 KB, and starts with these two
	manifest := readStart(filepath.Join(dir, "package.json"), head)
	if gjson.Get(manifest, "name").Str != "openclaw" {
		return ""
	}
	return gjson.Get(manifest, "version").Str
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readStart returns the start of a file's text, or "" if it is unreadable or no regular file.
func readStart(path string, mostBytes int64) string {
	if !isFile(path) { // to open a pipe would block
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, mostBytes))
	return string(text)
}
