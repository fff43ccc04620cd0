package effective

import (
	"cmp"
	"maps"
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim"
)

// DefaultSeed makes equal inputs give equal output.
const DefaultSeed = 1

// NoFallback leaves the primary alone, if it is the only one of [Inputs.Fallbacks].
const NoFallback = "none"

// The ways into a turn.
const (
	FromChat = "chat"
	FromCLI  = "cli"
)

// Inputs are a user's choices. Those left empty come from the config or a default.
type Inputs struct {
	Release       string
	ReleaseSource release.Source
	// IsSurvey marks a question about every operation, and not about one.
	IsSurvey bool
	// Channel is a chat channel, or any model provider.
	Channel   sim.Channel
	Account   string
	Operation string
	Script    string
	Seed      uint64
	Draw      *float64

	// Overrides replace settings of the block, by key.
	Overrides map[string]float64
	// Streaming and TimeoutSeconds replace Telegram's.
	Streaming      string
	TimeoutSeconds int64

	SDKCap string
	Agent  string
	// Entry is [FromChat] or [FromCLI].
	Entry string
	// Fallbacks replace the agent's.
	Fallbacks []string
	// AuthProfiles replaces the number of the primary's.
	AuthProfiles *int
	// Knobs replace those of the config and its settings.json.
	Knobs map[config.Knob]float64
}

// OperationOrDefault is the operation asked for, or else the channel's usual one.
func (in Inputs) OperationOrDefault() string {
	if in.Channel != "" && !in.Channel.IsChat() {
		return cmp.Or(in.Operation, channel.Turn)
	}
	return cmp.Or(in.Operation, channel.Message)
}

// shapesTurn reports whether anything is chosen that only a whole turn heeds.
func (in Inputs) shapesTurn() bool {
	return in.Agent != "" || in.Entry != "" || len(in.Fallbacks) > 0 || in.AuthProfiles != nil || len(in.Knobs) > 0
}

// Applicable leaves out the overrides that mean nothing on the channel.
func (in Inputs) Applicable() Inputs {
	if in.Channel == "" {
		return in
	}
	if in.Channel.IsChat() {
		in.SDKCap, in.Agent, in.Entry, in.Fallbacks, in.AuthProfiles, in.Knobs = "", "", "", nil, nil, nil
	} else {
		in.Overrides = nil
	}
	if in.Channel != sim.Telegram {
		in.Streaming, in.TimeoutSeconds = "", 0
	}
	return in
}

// Draws returns the jitter for one run.
func (in Inputs) Draws() sim.Draws {
	if in.Draw != nil {
		return sim.Pin(*in.Draw)
	}
	return sim.Seed(in.Seed)
}

// clone shares nothing with in.
func (in Inputs) clone() Inputs {
	in.Overrides, in.Knobs, in.Fallbacks = maps.Clone(in.Overrides), maps.Clone(in.Knobs), slices.Clone(in.Fallbacks)
	if in.Draw != nil {
		in.Draw = new(*in.Draw)
	}
	if in.AuthProfiles != nil {
		in.AuthProfiles = new(*in.AuthProfiles)
	}
	return in
}
