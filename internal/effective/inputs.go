package effective

import (
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

// DefaultSeed makes equal inputs give equal output.
const DefaultSeed = 1

// Inputs are a user's choices. Those left empty come from the config or a default.
type Inputs struct {
	Release       string
	ReleaseSource release.Source
	// IsSurvey marks a question about every operation, and not about one.
	IsSurvey bool
	// Channel is a chat channel, or any model provider.
	Channel   sim.Channel
	Account   string
	Agent     string
	Operation string
	Script    string
	Seed      uint64
	Draw      *float64
	// Settings replace those of the config and its settings.json, and say what else to suppose.
	Settings settings.Values
}

// With returns the inputs with one more setting chosen or, with no value, unset.
func (in Inputs) With(s *settings.Setting, value ...string) Inputs {
	in.Settings = in.Settings.With(s, value...)
	return in
}

// shapesWhole reports whether anything is chosen that only a whole reply or turn on that channel heeds.
func (in Inputs) shapesWhole(id channel.ID) bool {
	return in.Agent != "" && !id.IsChat() ||
		slices.ContainsFunc(in.Settings.Chosen(), func(s *settings.Setting) bool { return s.Whole && s.On(id) })
}

// Applicable leaves out the choices that mean nothing on the channel.
func (in Inputs) Applicable() Inputs {
	if in.Channel.IsChat() {
		in.Agent = ""
	}
	in.Settings = in.Settings.Only(func(s *settings.Setting) bool { return in.Channel == "" || s.On(in.Channel) })
	return in
}

// Draws returns the jitter for one run.
func (in Inputs) Draws() sim.Draws {
	if in.Draw != nil {
		return sim.Pin(*in.Draw)
	}
	return sim.Seed(in.Seed)
}

// clone returns inputs that no change to in can reach.
func (in Inputs) clone() Inputs {
	if in.Draw != nil {
		in.Draw = new(*in.Draw)
	}
	return in
}
