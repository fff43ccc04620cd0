package effective

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim"
)

// Changes returns the edits that put the inputs' overrides in force, and the config
// after them. It leaves out those of [Setup.Unwritable].
func (s *Setup) Changes() ([]edit.Change, *config.Config, error) {
	steps := s.editSteps()
	if err := s.AccountError(); err != nil && len(steps) > 0 {
		return nil, nil, err
	}
	var all []edit.Change
	after := s.config
	for _, step := range steps {
		changes, next, err := step(after)
		if err != nil {
			return nil, nil, err
		}
		for _, change := range changes {
			earlier := slices.IndexFunc(all, func(c edit.Change) bool { return after.Identity(c.File) == after.Identity(change.File) })
			if earlier < 0 {
				all = append(all, change)
			} else {
				all[earlier].Text = change.Text
			}
		}
		after = next
	}
	if !s.isMatchedBy(after) {
		return nil, nil, fmt.Errorf("%s cannot be edited safely, so it is unchanged: make the change by hand", s.config.Name())
	}
	return all, after, nil
}

type editStep func(*config.Config) ([]edit.Change, *config.Config, error)

func (s *Setup) editSteps() (steps []editStep) {
	in, traits, own := s.inputs, s.target.Traits, s.inputs.Account != ""
	add := func(applies bool, step editStep) {
		if applies {
			steps = append(steps, step)
		}
	}
	add(s.Channel().IsChat() && len(in.Overrides) > 0, func(c *config.Config) ([]edit.Change, *config.Config, error) {
		return c.SetPolicy(s.target, s.Channel(), s.accountID, own, s.target.Clamp(s.scenario.Policy))
	})
	add(s.Channel() == sim.Telegram && in.Streaming != "", func(c *config.Config) ([]edit.Change, *config.Config, error) {
		return c.SetStreaming(traits, s.accountID, own, in.Streaming)
	})
	add(s.Channel() == sim.Telegram && in.TimeoutSeconds > 0, func(c *config.Config) ([]edit.Change, *config.Config, error) {
		if s.target.Has(release.RefusesOldKeys) {
			return nil, nil, fmt.Errorf("%s refuses timeoutSeconds, so there is nothing to write", s.target.Name())
		}
		return c.SetTimeout(traits, s.accountID, own, in.TimeoutSeconds)
	})
	// A knob that the release does not read is not written: it may refuse it.
	knobs := map[config.Knob]float64{}
	for _, knob := range knobsOf(s.target.Recovery()) {
		if value, overridden := in.Knobs[knob.Key]; overridden {
			knobs[knob.Key] = value
		}
	}
	add(!s.Channel().IsChat() && len(knobs) > 0, func(c *config.Config) ([]edit.Change, *config.Config, error) {
		return c.SetKnobs(s.agent, knobs)
	})
	return steps
}

// isMatchedBy checks Telegram's own settings. The block and the knobs are checked as they are set.
func (s *Setup) isMatchedBy(after *config.Config) bool {
	if s.Channel() != sim.Telegram {
		return true
	}
	in := s.inputs
	in.Streaming, in.TimeoutSeconds = "", 0
	read, err := Resolve(after, in)
	return err == nil && read.scenario.Streaming == s.scenario.Streaming && read.scenario.TimeoutSeconds == s.scenario.TimeoutSeconds
}

// Unwritable names the flags of the what-if choices that bear on the setup, and that [Setup.Changes] cannot write.
func (s *Setup) Unwritable() (flags []string) {
	in := s.inputs.Applicable()
	if len(in.Fallbacks) > 0 {
		flags = append(flags, "--fallback")
	}
	if in.AuthProfiles != nil {
		flags = append(flags, "--auth-profiles")
	}
	if in.SDKCap != "" {
		flags = append(flags, "--sdk-cap")
	}
	return flags
}
