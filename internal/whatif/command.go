package whatif

import (
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Command returns the `simulate` command that reproduces the case.
func (k *Case) Command() string {
	in, words := k.Inputs(), []string{"simulate"}
	flag := func(name, value string, needed bool) {
		if needed {
			words = append(words, "--"+name, value)
		}
	}
	if k.Config().Name() == "" {
		words = append(words, "--no-config")
	}
	flag("config", k.Config().Name(), k.Config().Name() != "")
	flag("openclaw", k.Target().Version, true)
	flag("channel", k.Name(), k.Channel() != channel.Telegram)
	flag("account", k.Account().String(), in.Account != "" && k.Channel().IsChat())
	flag("operation", k.Scenario().Operation, k.Scenario().Operation != k.Channel().DefaultOperation() || k.ImpliesWhole())
	flag("agent", safetext.Key(in.Agent), in.Agent != "")
	words = append(words, Flags(in.Settings)...)
	if in.Draw != nil {
		flag("draw", human.Number(*in.Draw), true)
	}
	flag("seed", strconv.FormatUint(in.Seed, 10), in.Draw == nil && in.Seed != effective.DefaultSeed)
	steps := strings.Fields(in.Script)
	if len(steps) == 0 {
		steps = []string{"ok"}
	}
	return safetext.Command(append(words, steps...)...)
}

// Flags returns the words that choose these values on a command line.
func Flags(values settings.Values) (words []string) {
	for _, s := range values.Chosen() {
		for _, value := range values.List(s) {
			switch {
			case value == s.Default && s.Place == settings.Supposed:
			case s.Kind.Form == settings.Switch:
				words = append(words, "--"+s.Flag)
			case s.Kind.Form == settings.Models:
				words = append(words, "--"+s.Flag, safetext.Model(value))
			default:
				words = append(words, "--"+s.Flag, value)
			}
		}
	}
	return words
}
