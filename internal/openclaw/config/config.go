// Package config loads an OpenClaw config as OpenClaw does, and says which
// settings are in force and where each was written.
package config

import (
	"fmt"
	"slices"
	"sync"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Config is a loaded config. The zero value stands for the built-in defaults.
type Config struct {
	// Files holds the main file, then each included one.
	Files []*syntax.File
	// Root has its includes merged in and no duplicate keys. It is nil after a
	// syntax error or an include fault, which hide everything else.
	Root          *syntax.Node
	SyntaxErrors  []*syntax.Error
	IncludeFaults []IncludeFault
	Duplicates    []Duplicate
	// Tried holds the absolute path of every file that was looked for, found or
	// not. A change to any of them can change the config.
	Tried []string

	loader    Loader
	changes   []edit.Change                    // for [Config.Unsaved]
	overrides map[syntax.Span]bool             // keys that hide or merge with another of the same name, and objects that lost a key
	layers    map[*syntax.Node][]syntax.Member // by merged value
	variables map[string]Variable
	uses      map[*syntax.File]int
	memos     sync.Map // for [Once]
}

// Duplicate is a key that an object has twice.
type Duplicate struct {
	Path       []string // of the key
	Lost, Kept syntax.Member
}

// Loader returns the loader that c came from, for reading the files beside it.
func (c *Config) Loader() Loader { return c.loader }

// Defaults returns the config of someone who has no file.
func (l Loader) Defaults() *Config { return &Config{loader: l} }

// Load parses a main file and what it includes. Faults in them are part of the
// result; an error means that one of our limits was passed.
func (l Loader) Load(source *syntax.File) (*Config, error) {
	main, fault, err := Parse(source)
	if err != nil {
		return nil, err
	}
	x := l.expandAll(main, fault, bytesBeforeCounting)
	if x.err == nil && x.isOnlyCounting() {
		x = l.expandAll(main, fault, maxIncludedBytes)
	}
	return x.Config, x.err
}

// LoadFile reads and loads the config at path.
func (l Loader) LoadFile(path string) (*Config, error) {
	main, err := l.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return l.Load(main)
}

// Reload reads c's files again.
func (c *Config) Reload() (*Config, error) {
	if len(c.Files) == 0 {
		return c, nil
	}
	return c.loader.LoadFile(c.Files[0].Path)
}

// Name is the main file's name, or "" for the built-in defaults.
func (c *Config) Name() string {
	if len(c.Files) == 0 {
		return ""
	}
	return c.Files[0].Name
}

// Uses says in how many places f applies. An edit to it acts on all of them.
func (c *Config) Uses(f *syntax.File) int { return max(1, c.uses[f]) }

// IsSole reports whether m is all that was written for its key. Only then does removing it leave the key unset.
func (c *Config) IsSole(m *syntax.Member) bool { return !c.overrides[m.KeySpan] }

// Layers returns the members, as each file has them, that includes have merged into m: the lowest first, or else m alone.
func (c *Config) Layers(m *syntax.Member) []syntax.Member {
	if layers := c.layers[m.Value]; layers != nil && !c.IsSole(m) {
		return layers
	}
	return []syntax.Member{*m}
}

// HidesValues reports whether an object has values that OpenClaw never sees: behind a duplicate key or an include, or under __proto__.
func (c *Config) HidesValues(object *syntax.Node) bool {
	return c.overrides[object.Span] || slices.ContainsFunc(object.Members(), func(m syntax.Member) bool { return !c.IsSole(&m) })
}

// Place writes where a span starts, as file:line.
func Place(s syntax.Span) string {
	return fmt.Sprintf("%s:%d", safetext.Escape(s.File.Name), s.File.Position(s.Start).Line)
}

// Once returns what work makes of c, and runs it only once for each key. A config never changes, so neither does that.
func Once[T any](c *Config, key any, work func() T) T {
	once, _ := c.memos.LoadOrStore(key, sync.OnceValue(work))
	return once.(func() T)()
}
