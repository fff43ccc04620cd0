package explain

import (
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/target"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Release is the OpenClaw that is taken to have written a log.
type Release struct {
	release.Claim
	// Guessed says that nothing stated the version: it stands for all that log alike.
	Guessed bool `json:"guessed"`
}

// gateway is the release and the config that replays are run against.
type gateway struct {
	release Release
	target  release.Target
	config  *config.Config
}

func (x *Explainer) gateway(clues logs.Release) gateway {
	g, known := x.gateways[clues]
	if known {
		return g
	}
	target, guessed := x.target(clues)
	g = gateway{Release{target.Claim(release.Config), guessed}, target, x.config}
	if x.options.Release != "" && clues.Eras != 0 && clues.Eras&logs.ErasOf(target.Version) == 0 {
		g.release.Remark = "the log reads like another release's"
	}
	if len(lint.Blockers(x.config, target)) > 0 {
		g.config = x.config.Loader().Defaults()
	}
	if len(x.gateways) == mostReplays {
		clear(x.gateways)
	}
	x.gateways[clues] = g
	return g
}

// target believes the flag, then a version in the log, then the config's release if that fits the log's wording.
func (x *Explainer) target(clues logs.Release) (chosen release.Target, guessed bool) {
	if asked, err := release.Parse(x.options.Release, release.FromFlag); err == nil {
		return asked, false
	}
	if stated, err := release.Parse(clues.Version, release.FromLog); err == nil {
		return stated, false
	}
	// The log may be from before an upgrade, when the stamp was still true.
	stamp, _ := x.config.Stamp()
	for _, own := range []release.Target{target.Of(x.config), stamp} {
		if own.Version != "" && own.Source != release.FromDefault && (clues.Eras == 0 || clues.Eras&logs.ErasOf(own.Version) != 0) {
			return own, false
		}
	}
	name, source := release.Latest, release.FromLog
	switch {
	case clues.Eras == 0:
		source = release.FromDefault
	case clues.Eras&logs.From9 != 0:
	case clues.Eras == logs.In8:
		name = release.FirstRetired
	default:
		name = "2026.7.1" // the one early release whose logs were recorded
	}
	chosen, _ = release.Parse(name, source)
	return chosen, true
}

// checkCommand names a release only if the log does: the gateway that refuses a file is often newer than the one that last ran.
func (x *Explainer) checkCommand(clues logs.Release) string {
	words := []string{"check"}
	if x.options.Release != "" || clues.Version != "" {
		words = append(words, "--openclaw", x.gateway(clues).release.Version)
	}
	if name := x.config.Name(); name != "" {
		words = append(words, name)
	}
	return safetext.Command(words...)
}

// neverLogged leaves out the chat channels that a config does not have.
func neverLogged(r Release, c *config.Config) []string {
	hidden := []string{"a failed send that a retry cured, or how many attempts a send took"}
	era := logs.ErasOf(r.Version)
	if era != logs.From9 || r.Source == release.FromDefault {
		hidden = append(hidden, `a streamed reply that is lost to a 502 or a reset, on 2026.7.1 and its like; `+
			`streaming.mode "off" or logging.level "debug" shows it`)
	}
	if era == logs.Before8 {
		hidden = append(hidden, `on 2026.6.9 and before, a model's failure that the SDK's own retry cured, unless logging.level is "debug"`)
	} else {
		hidden = append(hidden, "a model's quick success, or a streamed reply that gets through")
	}
	chats := c.Root.Get("channels")
	for _, id := range channel.Chats() {
		if hides := id.Logging().Hides; hides != "" && (chats == nil || effective.IsOn(chats.Get(string(id)))) {
			hidden = append(hidden, hides)
		}
	}
	return hidden
}
