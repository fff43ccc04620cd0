package config

import (
	"slices"
	"strings"
)

// Plugins is the set of plugins that a config allows, configures or installs, by their ids in lower case.
type Plugins map[string]bool

// Plugins returns the plugins that c names.
func (c *Config) Plugins() Plugins {
	section, named := c.Root.Get("plugins"), Plugins{}
	for _, allowed := range section.Get("allow").Items() {
		named[FoldID(allowed.AsString())] = true
	}
	for _, m := range slices.Concat(section.Get("entries").Members(), section.Get("installs").Members()) {
		named[FoldID(m.Key)] = true
	}
	return named
}

// Has reports whether the config names a plugin of that id, in any letter case.
func (p Plugins) Has(id string) bool { return p[FoldID(id)] }

// FoldID returns the id of a plugin or a provider as OpenClaw compares it.
func FoldID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }
