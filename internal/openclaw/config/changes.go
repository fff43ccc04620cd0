package config

import (
	"maps"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Changes pairs new texts, keyed by [Config.Identity], with the files that they replace.
func (c *Config) Changes(texts map[string]string) ([]edit.Change, error) {
	var changes []edit.Change
	texts = maps.Clone(texts)
	add := func(f *syntax.File) {
		if text, edited := texts[c.Identity(f)]; edited && text != f.Text {
			changes = append(changes, edit.Change{File: f, Text: text})
		}
		delete(texts, c.Identity(f))
	}
	for _, f := range c.Files {
		if len(texts) > 0 {
			add(f)
		}
	}
	// Mending a syntax error can bring to light files that c never reached.
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		f, err := c.loader.ReadFile(path)
		if err != nil {
			return nil, err
		}
		add(f)
	}
	return changes, nil
}
