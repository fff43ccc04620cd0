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
	after := c
	// A second pass finds nothing left to write, unless a setting is shadowed, or two agents share one and want different values.
	for _, isProof := range []bool{false, true} {
		for _, in := range inputs {
			wanted, err := Resolve(c, in)
			if err == nil {
				after, err = put(after, wanted, isProof)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return after.Unsaved(), nil
}

// put returns c with each of a setup's settings that is not yet in force there.
func put(c *config.Config, wanted *Setup, isProof bool) (*config.Config, error) {
	unchosen := wanted.inputs
	unchosen.Settings, unchosen.Operation = settings.Values{}, wanted.scenario.Operation
	owner := settings.Owner{
		Target: wanted.target, Channel: wanted.Channel(), Account: wanted.account.Real(), Alone: unchosen.Account != "", Agent: wanted.agent,
	}
	for _, setting := range wanted.toWrite() {
		now, err := Resolve(c, unchosen)
		value := wanted.Value(setting)
		if setting.Place == settings.InBlock {
			value = human.Number(config.Setting(wanted.target.Clamp(wanted.scenario.Policy), setting.Name()))
		}
		switch err = cmp.Or(err, wanted.AccountError()); {
		case err != nil:
			return nil, err
		case now.Value(setting) == value && setting.IsReadBy(wanted.target):
			continue
		case isProof:
			return nil, fmt.Errorf("%s cannot be set safely, so nothing is changed: set it by hand", setting.Key)
		}
		change, err := settings.Write(c, owner, setting, value)
		if err == nil {
			c, err = c.With(change)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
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
