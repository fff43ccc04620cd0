package explain

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// endless outlasts the attempts of any sensible policy.
const endless = 100

func replayReply(seen *logs.Incident, s gateway) *answer {
	steps := callSteps(seen)
	if len(seen.Faults) == 0 || steps == nil {
		return &answer{problem: noAnswer}
	}
	if !seen.Channel.IsChat() || !isPlayable(seen) {
		return &answer{script: fault.Script(steps...), problem: cannotPlay}
	}
	in := s.inputs()
	in.Channel, in.Operation, in.Script = seen.Channel, channel.Reply, fault.Script(steps...)
	if accounts := s.config.Accounts(seen.Channel, s.target.Traits).IDs(); len(accounts) > 1 && slices.Contains(accounts, seen.Account) {
		in.Account = seen.Account
	}
	if seen.Kind == logs.Send {
		in.Operation = channel.Message
	}
	if seen.Partial {
		in = in.With(settings.Chunks, "2")
		in.Operation = channel.Reply
	}
	k, err := whatif.Resolve(s.config, in)
	if err != nil {
		return withoutReplay(seen, err)
	}
	// The lines show whether the reply was streamed, whatever the config says today.
	if seen.Channel == channel.Telegram && k.Previews() != (seen.Kind == logs.Preview) {
		in = in.With(settings.Streaming, streamingMode(seen))
		k = cmp.Or(resolved(s.config, in), k)
	}
	if seen.Kind != logs.Preview && seen.Ending != logs.AsPlainText {
		steps = guessAttempts(seen, k)
	}
	a := &answer{script: fault.Script(steps...)}
	a.replay, err = k.WithScript(a.script)
	if err != nil {
		return withoutReplay(seen, err)
	}
	result, err := a.replay.Simulator.Result(a.replay.Draws())
	isOver := seen.Outcome == logs.Delivered || seen.Outcome == logs.Failed
	a.reproduces = err == nil && (!isOver || string(result.Outcome) == string(seen.Outcome)) &&
		seen.Partial == (result.Seen == sim.SeenPartial)
	if !a.reproduces {
		a.problem = differs(a.replay)
	}
	return a
}

func streamingMode(seen *logs.Incident) string {
	if seen.Kind == logs.Preview {
		return "partial"
	}
	return "off"
}

func requestsUnder(k *whatif.Case, steps ...fault.Step) []sim.Request {
	simulator, err := k.Simulator.WithScript(fault.Script(steps...))
	if err != nil {
		return nil
	}
	timeline, err := simulator.Run(k.Draws())
	if err != nil {
		return nil
	}
	return timeline.Requests
}

// guessAttempts repeats each send's last error as often as the send would have met it before giving up.
func guessAttempts(seen *logs.Incident, k *whatif.Case) []fault.Step {
	var steps []fault.Step
	if seen.Partial {
		steps = append(steps, fault.Named(fault.OK))
	}
	for i, f := range seen.Faults {
		wasReplayed := i < len(seen.Faults)-1 || seen.Ending == logs.Replayed
		// The queue replays a status only if every attempt before it failed to connect.
		step := f.Step
		if wasReplayed && f.Status != 0 {
			step = fault.Named(fault.Refused)
		}
		made, lasting := 0, step
		lasting.Times = endless
		for _, r := range requestsUnder(k, append(slices.Clone(steps), lasting)...) {
			if r.Send <= i+1 {
				made++
			}
		}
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
