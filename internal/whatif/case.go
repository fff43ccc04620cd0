// Package whatif joins a config and a user's choices into simulations, and
// answers the questions that take many: what each fault leads to, what an
// upgrade changes, and which policy would do.
package whatif

import (
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/sim"
)

// Case is a setup with its simulator prepared.
type Case struct {
	*effective.Setup
	Simulator *sim.Simulator
}

// Prepare checks the setup's channel, operation and script, and makes it ready to run.
func Prepare(s *effective.Setup) (*Case, error) {
	simulator, err := newSimulator(s)
	if err != nil {
		return nil, err
	}
	return &Case{s, simulator}, nil
}

func newSimulator(s *effective.Setup) (*sim.Simulator, error) {
	if s.Scenario().Operation == channel.Run {
		return sim.NewRun(s.Scenario(), s.Turn())
	}
	return sim.New(s.Scenario())
}

// Resolve is [effective.Resolve], then [Prepare].
func Resolve(c *config.Config, in effective.Inputs) (*Case, error) {
	s, err := effective.Resolve(c, in)
	if err != nil {
		return nil, err
	}
	return Prepare(s)
}

// Notices returns the setup's notices, and the simulator's about the script.
func (k *Case) Notices() []effective.Notice {
	notices := k.Setup.Notices()
	if k.Inputs().SDKCap != "" && !k.Channel().IsChat() && !k.capHasEffect() {
		notices = append(notices, effective.Notice{Kind: effective.UnusedOverride, Text: k.Target().Name() + " does not use the SDK cap, so its override has no effect"})
	}
	for _, warning := range k.Simulator.ScriptWarnings() {
		notices = append(notices, effective.Notice{Kind: effective.SuspectScript, Text: warning})
	}
	return notices
}

// WithScript returns the same case for another script.
func (k *Case) WithScript(script string) (*Case, error) {
	simulator, err := k.Simulator.WithScript(script)
	if err != nil {
		return nil, err
	}
	return &Case{k.Setup.WithScript(script), simulator}, nil
}

// HasStory reports whether the operation is the start of a longer one: a message or a turn, on a real release.
func (k *Case) HasStory() bool {
	return !k.Target().IsDocumented() && k.Scenario().Operation == k.Channel().DefaultOperation()
}

// Story returns the same case as a whole reply or run. Where that is not known, the error is [sim.ErrNoStory].
func (k *Case) Story() (*Case, error) {
	s, err := k.Setup.Story()
	if err != nil {
		return nil, err
	}
	return Prepare(s)
}

// On returns the same case on another release.
func (k *Case) On(name string) (*Case, error) {
	s, err := k.Setup.On(name)
	if err != nil {
		return nil, err
	}
	return Prepare(s)
}

// withKnobs returns the same run with these knobs overridden too.
func (k *Case) withKnobs(values map[config.Knob]float64) *Case {
	s := k.WithKnobs(values)
	return &Case{s, must(newSimulator(s))}
}

// tunableKnobs are those that the release reads, less the limits on calls, which only guard against a runaway turn.
func (k *Case) tunableKnobs() []effective.Knob {
	return slices.DeleteFunc(k.Chain().Settings, func(knob effective.Knob) bool { return !effective.HasFlag(knob.Key) })
}

func (k *Case) capHasEffect() bool { return lint.CapHasEffect(k.Target()) }

// with returns the case for inputs that differ by values of our own, which cannot be refused.
func (k *Case) with(change func(*effective.Inputs)) *Case {
	in := k.Inputs()
	if in.Overrides == nil {
		in.Overrides = map[string]float64{}
	}
	change(&in)
	other, err := Resolve(k.Config(), in)
	if err != nil {
		return k // a settings.json has just been broken
	}
	return other
}
