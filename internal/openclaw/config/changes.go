package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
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

// SetPolicy returns the changes that put p in force, and the config as it will
// then load. It edits the block that governs the account. If ownBlock is set
// and that is the channel's, the account gets a block of its own instead.
func (c *Config) SetPolicy(target release.Target, chat channel.ID, account string, ownBlock bool, p retry.Policy) ([]edit.Change, *Config, error) {
	switch {
	case len(c.Files) == 0:
		return nil, nil, errors.New("there is no config to write to: name one with --config")
	case c.Root.Kind() != syntax.Object:
		return nil, nil, fmt.Errorf("%s does not load: see `retrylint check`", c.Name())
	case !chat.HasBlock():
		return nil, nil, fmt.Errorf("%s has no retry block to write", chat)
	case target.Has(release.RefusesBlock):
		return nil, nil, fmt.Errorf("%s refuses the retry block, so there is nothing to write", target.Name())
	}
	accounts := c.Accounts(chat, target.Traits)
	block, holder, missing := accounts.InForce(account), c.Root, []string{"channels", string(chat), BlockKey}
	if entry := accounts.Entry(account); ownBlock && entry != nil && block.Account == nil {
		block, holder, missing = Block{Channel: chat}, entry.Value, []string{BlockKey}
	} else if block.Member != nil {
		holder, missing = block.Value, nil
	}

	var edits []edit.Edit
	var added []edit.Entry
	written := block.Written()
	for _, key := range Keys {
		switch want := Setting(p, key); {
		case want == Setting(written, key):
		case block.Entry(key) != nil:
			edits = append(edits, edit.Replace(block.Entry(key).Span, human.Number(want)))
		default:
			added = append(added, edit.Entry{Key: key, Value: human.Number(want)})
		}
	}
	if len(added) > 0 || block.Member == nil && target.Clamp(accounts.InForce(account).Written()) != target.Clamp(p) {
		edits = append(edits, insertBelow(holder, missing, added)...)
	}

	edited, _ := edit.Apply([][]edit.Edit{edits})
	texts := map[string]string{}
	for f, text := range edited {
		if c.Uses(f) > 1 {
			return nil, nil, fmt.Errorf("%s is included in more than one place, so a change there would reach further: edit it by hand", f.Name)
		}
		texts[c.Identity(f)] = text
	}
	after, err := c.WithTexts(texts)
	if err != nil {
		return nil, nil, err
	}
	if after.Root == nil || target.Clamp(after.Accounts(chat, target.Traits).InForce(account).Written()) != target.Clamp(p) {
		return nil, nil, fmt.Errorf("%s cannot be edited safely, so it is unchanged: add the block by hand", c.Name())
	}
	changes, err := c.Changes(texts)
	return changes, after, err
}

// insertBelow adds entries at the end of a path from object, making the objects that are not there.
func insertBelow(object *syntax.Node, path []string, entries []edit.Entry) []edit.Edit {
	for len(path) > 0 && object.Get(path[0]).Kind() == syntax.Object {
		object, path = object.Get(path[0]), path[1:]
	}
	for _, key := range slices.Backward(path) {
		entries = []edit.Entry{{Key: key, Entries: entries}}
	}
	return edit.Insert(object.Span, entries...)
}
