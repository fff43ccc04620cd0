package explain

import (
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// replayReply returns the case that replays a reply, if there is one, and any problem with it.
func (g gateway) replayReply(seen *logs.Incident) (k *whatif.Case, problem string) {
	steps := callSteps(seen)
	if len(seen.Faults) == 0 || steps == nil {
		return nil, noAnswer
	}
	if !seen.Channel.IsChat() || isUnplayable(seen) {
		return nil, cannotPlay
	}
	in := g.inputs(channel.Reply, steps)
	in.Channel = seen.Channel
	if accounts := g.config.Accounts(seen.Channel, g.target.Traits).IDs(); len(accounts) > 1 && slices.Contains(accounts, seen.Account) {
		in.Account = seen.Account
	}
	if seen.Partial {
		in = in.With(settings.Chunks, "2")
	} else if seen.Kind == logs.Send {
		in.Operation = channel.Message
	}
	k, err := whatif.Resolve(g.config, in)
	// The lines show whether the reply was streamed, whatever the config says today.
	isPreview := seen.Kind == logs.Preview
	if err == nil && seen.Channel.StreamsByDefault() && k.Previews() != isPreview {
		if other, err := k.With(settings.Of(settings.Streaming, map[bool]string{true: "partial", false: "off"}[isPreview])); err == nil {
			k = other
		}
	}
	if err == nil && !isPreview && seen.Ending != logs.AsPlainText {
		k, err = k.WithScript(fault.Script(guessAttempts(seen, k)...))
	}
	if err != nil {
		return nil, noReplay + err.Error()
	}
	result, isOver := play(k).Result, seen.Outcome == logs.Delivered || seen.Outcome == logs.Failed
	if result.Outcome == "" || isOver && string(result.Outcome) != string(seen.Outcome) || seen.Partial != (result.Seen == sim.SeenPartial) {
		return k, g.differs()
	}
	return k, ""
}

// guessAttempts repeats each send's last error as often as the send would have met it before giving up.
func guessAttempts(seen *logs.Incident, k *whatif.Case) (steps []fault.Step) {
	const endless = 100 // it outlasts the attempts of any sensible policy
	if seen.Partial {
		steps = append(steps, fault.Named(fault.OK))
	}
	for i, f := range seen.Faults {
		// The queue replays a status only if every attempt before it failed to connect.
		step := f.Step
		if wasReplayed := i < len(seen.Faults)-1 || seen.Ending == logs.Replayed; wasReplayed && f.Status != 0 {
			step = fault.Named(fault.Refused)
		}
		lasting, _ := k.WithScript(fault.Script(append(steps, step.Repeated(endless))...))
		made := len(slices.DeleteFunc(play(lasting).Requests, func(r sim.Request) bool { return r.Send > i+1 }))
		steps = append(append(steps, slices.Repeat([]fault.Step{step}, max(0, made-len(steps)-1))...), f.Step)
	}
	if seen.Outcome != logs.Delivered {
		return steps
	}
	if seen.Restarted {
		steps = append(steps, fault.Named(fault.Restart))
	}
	return append(steps, fault.Named(fault.OK))
}
