package settings

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Owner says whose setting is to be written: an account's, or an agent's.
type Owner struct {
	Target  release.Target
	Channel channel.ID
	Account string
	// Alone says that no other account may be affected, so this one gets a setting of its own.
	Alone bool
	Agent config.Agent
}

// Write returns the change that gives a setting a value. A setting is changed where it is set, and otherwise
// added in its place, which may be a new settings.json.
func Write(c *config.Config, o Owner, s *Setting, value string) (edit.Change, error) {
	switch {
	case len(c.Files) == 0 || s.Place == InSettings && len(c.SettingsPaths(o.Agent)) == 0:
		return edit.Change{}, errors.New("there is no config to write to: name one with --config")
	case c.Root.Kind() != syntax.Object:
		return edit.Change{}, fmt.Errorf("%s does not load: see `retrylint check`", c.Name())
	case !s.IsReadBy(o.Target):
		return edit.Change{}, fmt.Errorf("%s has no setting %s, so there is nothing to write", o.Target.Name(), s.Key)
	}
	if s.Kind.Form == Word {
		value = strconv.Quote(value)
	}
	if s.Place == InBlock || s.Place == InChannel {
		return writeForAccount(c, o, s, value)
	}
	numbers, err := ReadTurn(c, o.Agent)
	switch {
	case err != nil:
		return edit.Change{}, err
	case numbers[s].IsSet():
		return changeOf(c, []edit.Edit{edit.Replace(numbers[s].At, value)})
	case s.Place == InConfig:
		return changeOf(c, setBelow(c.Root, s.Path(), value))
	}
	path := c.SettingsPaths(o.Agent)[0]
	f, err := c.ReadSettings(path)
	if err != nil {
		return edit.Change{}, err
	}
	if f != nil {
		return changeOf(c, setBelow(f.Root, s.Path(), value))
	}
	_, missing := c.Loader().Stat(path)
	text := fmt.Sprintf("{\n  \"retry\": {\n    \"provider\": {\n      %q: %s\n    }\n  }\n}\n", s.Name(), value)
	return edit.Change{File: &syntax.File{Name: path, Path: path}, Text: text, New: missing != nil}, nil
}

// writeForAccount allows for an account's retry or streaming replacing the channel's whole.
func writeForAccount(c *config.Config, o Owner, s *Setting, value string) (edit.Change, error) {
	accounts, path := c.Accounts(o.Channel, o.Target.Traits), s.Path()
	holder, above := c.Root, []string{"channels", string(o.Channel)}
	if entry := accounts.Entry(o.Account); entry != nil && (o.Alone || entry.Value.Member(path[0]) != nil) {
		holder, above = entry.Value, nil
	}
	if s == Streaming {
		written := holder.Get(above...).Get(path[0])
		isOther := func(m syntax.Member) bool { return m.Key != s.Name() }
		if written == nil && slices.ContainsFunc(accounts.Get(o.Account, path[0]).Members(), isOther) {
			return edit.Change{}, errors.New("an account's streaming replaces all of the channel's, so other settings would be lost")
		}
		if written != nil && written.Kind() != syntax.Object { // the older spelling, streaming: "partial"
			path = path[:1]
		}
	}
	return changeOf(c, setBelow(holder, slices.Concat(above, path), value))
}

// setBelow returns the edits that put a value at the end of a path, making the objects that are not there.
func setBelow(object *syntax.Node, path []string, value string) []edit.Edit {
	if written := object.Get(path...); written != nil {
		return []edit.Edit{edit.Replace(written.Span, value)}
	}
	for object.Get(path[0]).Kind() == syntax.Object {
		object, path = object.Get(path[0]), path[1:]
	}
	entry := edit.Entry{Key: path[len(path)-1], Value: value}
	for _, key := range slices.Backward(path[:len(path)-1]) {
		entry = edit.Entry{Key: key, Entries: []edit.Entry{entry}}
	}
	return edit.Insert(object.Span, entry)
}

func changeOf(c *config.Config, edits []edit.Edit) (edit.Change, error) {
	f := edits[0].Span.File
	if c.Uses(f) > 1 {
		return edit.Change{}, fmt.Errorf("%s is included in more than one place, so a change there would reach further", f.Name)
	}
	changes, _ := edit.Changes(edits)
	return changes[0], nil
}
