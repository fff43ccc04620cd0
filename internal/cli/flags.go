package cli

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/sim"
)

// checked is a flag whose value is parsed, and so refused, as it is given.
type checked struct {
	kind, text string
	parse      func(string) error
}

func (c *checked) String() string { return c.text }
func (c *checked) Type() string   { return c.kind }

func (c *checked) Set(text string) error {
	c.text = text
	return c.parse(text)
}

func checkedFlag(cmd *cobra.Command, name, kind, usage string, parse func(string) error) {
	cmd.Flags().Var(&checked{kind: kind, parse: parse}, name, usage)
}

// countFlag adds a flag that takes a whole number.
func countFlag(cmd *cobra.Command, name, usage string, least, most uint64, set func(uint64)) {
	checkedFlag(cmd, name, "n", usage, func(text string) error {
		n, err := human.ParseCount(text, least, most)
		set(n)
		return err
	})
}

// completes registers what a flag's value can be. Registering fails only for a flag that does not exist.
func completes(cmd *cobra.Command, flag string, choices func() []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp
	})
}

// choiceFlag adds a flag that takes one of choices. If it is not given, value keeps what it has.
func choiceFlag[T ~string](cmd *cobra.Command, name, usage string, value *T, choices ...T) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	cmd.Flags().Var(&checked{kind: name, text: string(*value), parse: func(text string) error {
		*value = T(strings.ToLower(text))
		if !slices.Contains(choices, *value) {
			return errors.New(suggest.Advice(text, names))
		}
		return nil
	}}, name, usage+": "+strings.Join(names, ", "))
	completes(cmd, name, func() []string { return names })
}

func releaseFlag(cmd *cobra.Command, name, usage string, value *string) {
	cmd.Flags().Var(&checked{kind: "version", text: *value, parse: func(text string) error {
		*value = text
		_, err := release.Parse(text, release.FromFlag)
		return err
	}}, name, usage)
	completes(cmd, name, func() []string { return append(release.Names(), release.Latest) })
}

// options are the flags that several commands share.
type options struct {
	configPath, profile string
	noConfig            bool
	format              string
	effective.Inputs
}

func (o *options) addFormat(cmd *cobra.Command, formats ...string) {
	o.format = formats[0]
	choiceFlag(cmd, "format", "output format", &o.format, formats...)
}

// addConfig adds the flags that pick a config. Without discovery, there is none unless one is named.
func (o *options) addConfig(cmd *cobra.Command, discovery bool) {
	cmd.Flags().SortFlags = false
	usual := "the config's, else the latest"
	if discovery {
		usual = "the installed one, else the config's"
		cmd.Flags().StringVar(&o.configPath, "config", "", "the config `file`, or - for standard input (default: the one OpenClaw would load)")
		cmd.Flags().StringVar(&o.profile, "profile", "", "look for the config of this OpenClaw profile `name`")
	} else {
		cmd.Flags().StringVar(&o.configPath, "config", "", "the config `file` (default: none, so the built-in defaults)")
	}
	releaseFlag(cmd, "openclaw", "the release, latest, or documented (default: "+usual+")", &o.Release)
}

// addSubject adds the flags that pick whose settings to use, and the what-if overrides.
func (o *options) addSubject(cmd *cobra.Command, channelUsage string) {
	cmd.Flags().BoolVar(&o.noConfig, "no-config", false, "use the built-in defaults, whatever config exists")
	cmd.MarkFlagsMutuallyExclusive("config", "no-config")
	o.Channel = "" // an operation that is a model's takes its provider from the config
	channelUsage += ": " + strings.Join(channel.Names(), ", ") + ", or another model provider"
	checkedFlag(cmd, "channel", "name", channelUsage, func(text string) error {
		o.Channel = sim.Channel(strings.ToLower(strings.TrimSpace(text)))
		if o.Channel == "" {
			return errors.New("name a channel or a model provider")
		}
		return nil
	})
	completes(cmd, "channel", channel.Names)
	cmd.Flags().StringVar(&o.Account, "account", "", "the account `id` (default: the one used when a send names none)")
	cmd.Flags().StringVar(&o.Agent, "agent", "", "the `id` of the agent whose models answer (default: the config's default agent)")
	for _, s := range settings.All {
		if s.Flag != "" {
			o.addSetting(cmd, s)
		}
	}
}

// addSetting adds the what-if flag of a row of the table.
func (o *options) addSetting(cmd *cobra.Command, s *settings.Setting) {
	checkedFlag(cmd, s.Flag, s.Kind.Name, s.Describe(), func(text string) error {
		value, err := s.Kind.Parse(text)
		values := []string{value}
		if s.Kind.Form == settings.Models {
			values = append(o.Settings.List(s), value)
		}
		o.Settings = o.Settings.With(s, values...)
		return err
	})
	if s.Kind.Form == settings.Switch {
		cmd.Flags().Lookup(s.Flag).NoOptDefVal = "true"
	}
	if s.Kind.Choices != nil {
		completes(cmd, s.Flag, func() []string { return s.Kind.Choices })
	}
}

// addRun adds the flags that shape one run.
func (o *options) addRun(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.Operation, "operation", "",
		"the `request`: message (default), media, reaction, poll, sticker, flow:media,message,..., or a whole reply; "+
			"for models turn (default), request, or a whole run")
	completes(cmd, "operation", func() []string {
		if o.Channel != "" && !o.Channel.IsChat() {
			return append(o.Channel.Operations(), channel.Run)
		}
		return append(sim.Telegram.Operations(), "flow:media,message", channel.Reply, channel.Run)
	})
	o.Seed = effective.DefaultSeed
	countFlag(cmd, "seed", "the seed of the jitter (default 1)", 0, math.MaxUint64, func(n uint64) { o.Seed = n })
	checkedFlag(cmd, "draw", "u", "pin every jitter draw to this, from 0 up to but not including 1", func(text string) error {
		u, ok := human.ParseShare(text)
		o.Draw = &u
		if !ok || u == 1 {
			return errors.New("a draw is from 0 up to but not including 1; 0.5 means no jitter on a backoff")
		}
		return nil
	})
}

func scriptSteps() []string {
	return append([]string{"429", "429:retry_after=", "429:retry-after=", "429@45s", "500", "502", "503", "503@20s", "503x5"},
		sim.StepNames()...)
}

func completeSteps(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return scriptSteps(), cobra.ShellCompDirectiveNoFileComp
}

const scriptHelp = `A script lists the server's answers to successive requests. When it runs out, requests succeed.

  ok, 429, 503, ...        success, or that HTTP status
  429:retry_after=2.5      with a hint in the body, in seconds (Telegram, Discord)
  429:retry-after=90       with a header; also retry-after-ms and x-should-retry (Discord, models)
  502:body=html            with an error page that is not JSON
  429:body=quota           in a provider's words; also 429:body=plain and 400:body=billing
  ECONNRESET ECONNREFUSED ENOTFOUND EAI_AGAIN ETIMEDOUT
  socket-closed connect-timeout timeout fetch-failed
                           network faults
  parse-error              Telegram refuses the HTML or Markdown
  503x5                    that answer five times
  503@20s                  an outage: that answer to every request for 20 s
  429@45s                  a flood wait: each hint gives the seconds left
  529:on=anthropic@10m     in a run, a fault of that provider alone; also on=PROVIDER/MODEL
  restart                  in a reply, the gateway stops, and starts again a minute later`
