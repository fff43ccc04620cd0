package config

import (
	"maps"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Source holds unsaved texts by real path.
type Source = map[string]string

// Disk is the source that has none.
type Disk = Source

// Overlay is [Loader.WithTexts] for a source.
func Overlay(base Source, texts map[string]string) Source {
	return Loader{Source: base}.WithTexts(texts).Source
}

// Real is the function [Real].
func (Loader) Real(path string) string { return Real(path) }

// Identity is the function [Identity].
func (*Config) Identity(f *syntax.File) string { return Identity(f) }

// WithTexts loads c again as if its files, keyed by [Config.Identity], held other texts.
func (c *Config) WithTexts(texts map[string]string) (*Config, error) {
	main := c.Files[0]
	if text, edited := texts[c.Identity(main)]; edited {
		main = &syntax.File{Name: main.Name, Path: main.Path, Text: text}
	}
	return c.loader.WithTexts(texts).Load(main)
}

// Changes pairs new texts, keyed by [Config.Identity], with the files that they replace.
func (c *Config) Changes(texts map[string]string) (changes []edit.Change, err error) {
	texts = maps.Clone(texts)
	add := func(f *syntax.File) {
		if text, edited := texts[c.Identity(f)]; edited && text != f.Text {
			changes = append(changes, edit.Change{File: f, Text: text})
		}
		delete(texts, c.Identity(f))
	}
	for i := 0; i < len(c.Files) && len(texts) > 0; i++ {
		add(c.Files[i])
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
