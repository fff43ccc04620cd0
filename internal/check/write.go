package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// copySuffix names the copy of a live file. OpenClaw's own are .bak, .last-good and the like, which it rotates and restores.
const copySuffix = ".before-retrylint"

// Write is a set of changes that adds no error to a config. Every command that changes a config gets one from [Approve] or [Fix].
type Write struct {
	Changes []edit.Change
	// After is the config as it will then load.
	After *config.Config
}

// Approve returns the changes as a [Write], or an error that says why the release would refuse the result.
// The release is the one that o gives for c before the changes, so o must hold the user's own --openclaw and no other.
func Approve(c *config.Config, changes []edit.Change, o Options) (Write, error) {
	if len(changes) == 0 {
		return Write{After: c}, nil
	}
	g, err := newGate(c, o)
	if err != nil {
		return Write{}, err
	}
	after, err := c.With(changes...)
	if err == nil {
		err = g.refusal(after)
	}
	if err != nil {
		return Write{}, fmt.Errorf("%s is unchanged: %w", c.Name(), err)
	}
	return Write{changes, after}, nil
}

// Allows reports whether edits that an editor is to make add no error to the config that was checked.
func (r Result) Allows(edits []edit.Edit) bool {
	changes, _ := edit.Changes(edits)
	_, err := Approve(r.Config, changes, r.options)
	return err == nil
}

// Commit makes the changes, all or none. If the config is the live one, it first saves
// a copy of each file, and returns a line that says where.
func (w Write) Commit() (saved string, err error) {
	if len(w.Changes) == 0 || !w.After.IsLive() {
		return "", edit.Write(w.Changes...)
	}
	copies, err := edit.WriteWithCopies(copySuffix, w.Changes...)
	if len(copies) == 0 {
		return "", err
	}
	return "Saved the old text as " + safetext.Escape(human.List(copies)) + ".\n", err
}

// gate knows a config's errors before a write, and the release that the write is held to.
type gate struct {
	target  release.Target
	options lint.Options
	loaded  bool
	before  map[string]int
}

func newGate(c *config.Config, o Options) (gate, error) {
	target, err := o.Target(c)
	if err != nil {
		return gate{}, err
	}
	// OpenClaw looks at every key, whatever the user chose not to see.
	g := gate{target, lint.Options{Table: o.Table, IgnoreDirectives: true}, c.Root != nil, map[string]int{}}
	for _, f := range lint.Errors(c, target, g.options) {
		g.before[errorKey(f)]++
	}
	return g, nil
}

// refusal returns the first error that after adds, or nil. A config that did not load hid its errors, so none is new.
func (g gate) refusal(after *config.Config) error {
	if !g.loaded {
		return nil
	}
	found := map[string]int{}
	for _, f := range lint.Errors(after, g.target, g.options) {
		key := errorKey(f)
		if found[key]++; found[key] > g.before[key] {
			return fmt.Errorf("%s would refuse the result: %s", g.target.Name(), f.Text)
		}
	}
	return nil
}

// errorKey is the same for an error before and after a write, which may move it to another line, or along a list.
func errorKey(f lint.Finding) string {
	path := slices.DeleteFunc(slices.Clone(f.Path), func(key string) bool {
		_, err := strconv.Atoi(key)
		return err == nil
	})
	return f.Rule() + "\x00" + strings.Join(path, "\x00")
}
