// Package testkit is what the tests of several packages share.
package testkit

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// root is found from where a test starts, which is its package's folder. A source file's own path is lost under -trimpath.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "retrylint")); err == nil {
			break
		}
	}
	return dir
}()

// Path returns a path below the repository's root.
func Path(parts ...string) string { return filepath.Join(append([]string{root}, parts...)...) }

// Read returns a file's text.
func Read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

// Cases reads a file with a JSON value on each line. It must have some.
func Cases[T any](tb testing.TB, path string) []T {
	tb.Helper()
	var cases []T
	for decoder := json.NewDecoder(bytes.NewReader([]byte(Read(tb, path)))); decoder.More(); {
		var c T
		if err := decoder.Decode(&c); err != nil {
			tb.Fatalf("%s: %v", path, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		tb.Fatalf("%s has no cases", path)
	}
	return cases
}

// Lay writes files, keyed by their paths below dir.
func Lay(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
}

// Variables returns a function like os.LookupEnv that knows only vars.
func Variables(vars map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, set := vars[name]
		return value, set
	}
}

// Updating reports whether goldens are to be rewritten: UPDATE=1 go test ./...
// Recordings never are.
func Updating() bool { return os.Getenv("UPDATE") != "" }

// Golden compares got with a file.
func Golden(tb testing.TB, path, got string) {
	tb.Helper()
	if Updating() {
		Lay(tb, filepath.Dir(path), map[string]string{filepath.Base(path): got})
	}
	if want := Read(tb, path); got != want {
		tb.Errorf("%s is stale (UPDATE=1 rewrites it):\n%s", filepath.Base(path), udiff.Unified("want", "got", want, got))
	}
}

// Target returns the release of that version, as --openclaw would name it.
func Target(tb testing.TB, version string) release.Target {
	tb.Helper()
	target, err := release.Parse(version, release.FromFlag)
	if err != nil {
		tb.Fatal(err)
	}
	return target
}
