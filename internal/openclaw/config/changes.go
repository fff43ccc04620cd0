package config

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Identity is the same for two names of one file. It is "" for standard input.
func Identity(f *syntax.File) string {
	if f.Path == "" {
		return ""
	}
	return Real(f.Path)
}

// With loads c again as if the changes had been made. It writes nothing.
func (c *Config) With(changes ...edit.Change) (*Config, error) {
	main, all, texts := c.Files[0], slices.Clone(c.changes), map[string]string{}
	places := map[string]int{}
	for i, earlier := range all {
		places[Identity(earlier.File)] = i
	}
	for _, change := range changes {
		id := Identity(change.File)
		if _, isKnown := places[id]; !isKnown {
			places[id], all = len(all), append(all, change)
		}
		texts[id], all[places[id]].Text = change.Text, change.Text
	}
	if text, edited := texts[Identity(main)]; edited {
		main = &syntax.File{Name: main.Name, Path: main.Path, Text: text}
	}
	after, err := c.loader.WithTexts(texts).Load(main)
	if err == nil {
		after.changes = all
	}
	return after, err
}

// Unsaved returns what all the calls of [Config.With] that led to c come to: one change for each file that now differs.
func (c *Config) Unsaved() []edit.Change {
	return slices.DeleteFunc(slices.Clone(c.changes), func(change edit.Change) bool { return change.Text == change.File.Text })
}
