package effective

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/target"
)

// impliedOperation returns the whole reply or turn if only that can play the script or heed the choices, and otherwise "".
func (in Inputs) impliedOperation() string {
	if in.Channel.DefaultOperation() == channel.Reply {
		return channel.Reply
	}
	if asked, _ := release.Parse(in.Release, release.FromFlag); in.IsSurvey || asked.IsDocumented() && in.Channel != "" {
		return ""
	}
	steps, _ := fault.Parse(in.Script) // the simulator reports a bad script
	has := func(test func(fault.Step) bool) bool { return slices.ContainsFunc(steps, test) }
	isOfTurn := func(s fault.Step) bool { return s.On != "" || s.Profile != "" || s.After != fault.Early }
	isOfReply := func(s fault.Step) bool { return s.Kind == fault.Restart }
	mayBeChat, mayBeModel := in.Channel == "" || in.Channel.IsChat(), !in.Channel.IsChat()
	switch {
	case mayBeModel && (in.shapesWhole(channel.Anthropic) || has(isOfTurn)):
		return channel.Run
	case mayBeChat && (in.shapesWhole(cmp.Or(in.Channel, channel.Telegram)) || has(isOfReply)):
		return channel.Reply
	}
	return ""
}

// targetIn returns the release that answers the inputs' question about c.
func (in Inputs) targetIn(c *config.Config) (release.Target, error) {
	chosen, err := target.For(c, in.Release, cmp.Or(in.ReleaseSource, release.FromFlag))
	// Someone with no config and no OpenClaw, who asks about one send or call or about a retry block, is asking about the policy.
	isAboutBlock := slices.ContainsFunc(settings.Block, in.Settings.Has)
	isAboutPolicy := in.Release == "" && c.Name() == "" && chosen.Source == release.FromDefault && (!in.IsSurvey || isAboutBlock)
	switch {
	case err != nil:
	case in.Operation == channel.Reply:
		id, what := cmp.Or(in.Channel, channel.Telegram), "a whole reply"
		if !id.HasBlock() {
			what = "a reply on " + id.Title()
		}
		chosen = target.Answering(chosen, what, id.KnowsReplies)
	case in.Operation == channel.Run:
		chosen = target.Answering(chosen, "a whole turn", func(t release.Target) bool { return t.Recovery() != nil })
	case isAboutPolicy:
		chosen = release.Default()
	}
	return chosen, err
}
