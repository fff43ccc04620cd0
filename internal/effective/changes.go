package effective

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Changes returns the edits that put the chosen settings of each of the inputs in force. It leaves out those
// of [Setup.Unwritable]. Every edit is proved by reading the result again.
func Changes(c *config.Config, inputs ...Inputs) ([]edit.Change, error) {
	w := writing{after: c}
	// A second pass finds nothing left to write, unless a setting is shadowed, or two agents share one and want different values.
	for _, isProof := range []bool{false, true} {
		for _, in := range inputs {
			wanted, err := Resolve(c, in)
			if err == nil {
				err = w.put(wanted, isProof)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(w.changes, func(change edit.Change) bool { return change.Text == change.File.Text }), nil
}

// writing is a config after some edits, with one change for each file.
type writing struct {
	after   *config.Config
	changes []edit.Change
}

// put writes each of a setup's settings that is not yet in force.
func (w *writing) put(wanted *Setup, isProof bool) error {
	unchosen := wanted.inputs
	unchosen.Settings, unchosen.Operation = settings.Values{}, wanted.scenario.Operation
	owner := settings.Owner{
		Target: wanted.target, Channel: wanted.Channel(), Account: wanted.account.Real(), Alone: unchosen.Account != "", Agent: wanted.agent,
	}
	for _, setting := range wanted.toWrite() {
		now, err := Resolve(w.after, unchosen)
		value := wanted.Value(setting)
		if setting.Place == settings.InBlock {
			value = human.Number(config.Setting(wanted.target.Clamp(wanted.scenario.Policy), setting.Name()))
		}
		switch err = cmp.Or(err, wanted.AccountError()); {
		case err != nil:
			return err
		case now.Value(setting) == value && setting.IsReadBy(wanted.target):
			continue
		case isProof:
			return fmt.Errorf("%s cannot be set safely, so nothing is changed: set it by hand", setting.Key)
		}
		change, err := settings.Write(w.after, owner, setting, value)
		if err == nil {
			err = w.add(change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writing) add(change edit.Change) (err error) {
	c := w.after
	isSameFile := func(earlier edit.Change) bool { return c.Identity(earlier.File) == c.Identity(change.File) }
	if i := slices.IndexFunc(w.changes, isSameFile); i >= 0 {
		w.changes[i].Text = change.Text
	} else {
		w.changes = append(w.changes, change)
	}
	w.after, err = c.WithTexts(map[string]string{c.Identity(change.File): change.Text})
	return err
}

// toWrite returns the chosen settings that can be written. With any of the block come the rest of it,
// as an account's new block replaces the channel's whole.
func (s *Setup) toWrite() []*settings.Setting {
	chosen := slices.DeleteFunc(s.inputs.Settings.Chosen(), func(setting *settings.Setting) bool {
		return !setting.IsWritable() || !setting.On(s.Channel()) || setting.Whole && !s.Heeds(setting)
	})
	if slices.ContainsFunc(chosen, func(setting *settings.Setting) bool { return setting.Place == settings.InBlock }) {
		return append(chosen, settings.Block...)
	}
	return chosen
}

// Unwritable names the flags of the chosen settings that bear on the setup, and that only the user can write.
func (s *Setup) Unwritable() (flags []string) {
	for _, setting := range s.inputs.Settings.Chosen() {
		if setting.Place == settings.ByHand && setting.On(s.Channel()) {
			flags = append(flags, "--"+setting.Flag)
		}
	}
	return flags
}
