//go:build dev

package main

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/archive"
)

// writeIndex brings releases.json up to date with the archives, and with the builds of those releases that are installed.
func writeIndex(releases []string) error {
	builds := map[string]string{}
	for _, release := range releases {
		if hash := buildHash(release); hash != "" {
			builds[release] = hash
		}
	}
	index, err := archive.Index(".", builds)
	if err != nil {
		return err
	}
	return os.WriteFile(archive.IndexFile, index, 0o644)
}

// buildHash returns the hash in the name of the dist/subsystem-HASH.js that declares logToFile, or "".
// Every line of a JSON log names that file. The release is where testdata/recorder/record installs it.
func buildHash(release string) string {
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	installs := cmp.Or(os.Getenv("ORACLE_CACHE"), filepath.Join(caches, "retrylint-oracle"))
	paths, _ := filepath.Glob(filepath.Join(installs, "i"+release, "node_modules/openclaw/dist/subsystem-*js"))
	for _, path := range paths {
		if source, _ := os.ReadFile(path); bytes.Contains(source, []byte("function logToFile")) {
			hash, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "subsystem-"), ".")
			return hash
		}
	}
	return ""
}
