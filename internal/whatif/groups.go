package whatif

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// Group is the accounts of a chat channel that share their settings, or the agents that do, or a model provider.
// Its case is that of the first.
type Group struct {
	*Case
	Accounts, Agents []safetext.Name
	// DefaultAccount is set if one of Accounts serves a send that names none.
	DefaultAccount safetext.Name
}

// Named returns "agent a" or "accounts a and b". Of more than three, it names the first and counts the rest.
func Named(noun string, names []safetext.Name) string {
	const most = 3
	if len(names) > 1 && len(names) <= most {
		noun += "s"
	}
	return noun + " " + human.Few(safetext.Shown(names), most, "other")
}

// Senders returns the single sends and calls of the channel and account that in names, or else of all of them.
func Senders(c *config.Config, in effective.Inputs) ([]Group, error) {
	channels := channel.All()
	if in.Channel != "" {
		channels = []channel.ID{in.Channel}
	}
	var groups []Group
	for _, id := range channels {
		if in.Channel == "" && id.IsChat() && !id.HasBlock() && !effective.IsOn(c.Root.Get("channels", string(id))) {
			continue // such a channel is reported only to those who have it
		}
		one := in
		one.Channel, one.Operation, one.IsSurvey = id, "", true
		if in.Channel == "" {
			one = one.Applicable()
		}
		setup, err := effective.Resolve(c, one)
		if err != nil {
			return nil, err
		}
		if in.Channel == "" && id.IsChat() && !id.HasBlock() && setup.Target().IsDocumented() {
			continue
		}
		more, err := groupAccounts(setup)
		if err != nil {
			return nil, err
		}
		groups = append(groups, more...)
	}
	return groups, nil
}

func groupAccounts(setup *effective.Setup) ([]Group, error) {
	if !setup.Channel().IsChat() {
		k, err := Prepare(setup)
		return []Group{{Case: k}}, err
	}
	var groups []Group
	unnamed := setup.Accounts().Default()
	for _, s := range setup.EachAccount() {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Block() == s.Block() && reflect.DeepEqual(g.Scenario(), s.Scenario()) })
		if i < 0 {
			k, err := Prepare(s)
			if err != nil {
				return nil, err
			}
			i, groups = len(groups), append(groups, Group{Case: k})
		}
		groups[i].Accounts = append(groups[i].Accounts, s.Account())
		if s.Account().Real() == unnamed {
			groups[i].DefaultAccount = s.Account()
		}
	}
	return groups, nil
}

// IsConfigured reports whether the config has the case's chat channel. A model provider counts if an agent's chain has it.
func (k *Case) IsConfigured() bool {
	c := k.Config()
	if k.Channel().IsChat() {
		return effective.IsOn(c.Root.Get("channels", string(k.Channel())))
	}
	return slices.ContainsFunc(c.Agents(), func(agent config.Agent) bool {
		chain := models.For(c, k.Target()).Chain(agent)
		return chain.IsNamed() && slices.ContainsFunc(chain.Models, func(m models.Model) bool { return m.Provider == string(k.Inputs().Channel) })
	})
}

// InUse returns the senders that a report on the config needs: the chat channels that it has and, if no whole turns
// speak for them, its providers. With no config, or if that leaves nothing to report, every channel counts.
func InUse(senders, turns []Group, missing error, in effective.Inputs) []Group {
	isAny := in.Channel != "" || senders[0].Config().Name() == ""
	// Single calls would say nothing of a chain that is at fault.
	hasChains := len(turns) > 0 || missing != nil && !errors.Is(missing, sim.ErrNotKnown)
	used := slices.DeleteFunc(slices.Clone(senders), func(g Group) bool {
		return !isAny && !g.IsConfigured() || !g.Channel().IsChat() && hasChains
	})
	if len(used) == 0 && !hasChains {
		return senders
	}
	return used
}

// Turns returns the whole turns of the agent or provider that in names, or else of every agent. The error says why
// some are missing: it is [sim.ErrNotKnown] on a target whose turns are not known.
func Turns(c *config.Config, in effective.Inputs) (groups []Group, missing error) {
	if in.Channel.IsChat() {
		return nil, nil
	}
	in.Operation, in.Account = channel.Run, ""
	in.Settings = in.Settings.Only(func(s *settings.Setting) bool { return in.Channel != "" || s.On(channel.Anthropic) })
	agents := c.Agents()
	slices.SortStableFunc(agents, func(a, b config.Agent) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	if in.Agent != "" || in.Channel != "" {
		agents = []config.Agent{{ID: in.Agent}}
	}
	var keys []string // agents can have the same models in different places
	for _, agent := range agents {
		if len(agents) > 1 {
			in.Agent = agent.ID
		}
		k, err := Resolve(c, in)
		if errors.Is(err, sim.ErrNotKnown) {
			return nil, err
		} else if err != nil {
			missing = cmp.Or(missing, err)
			continue
		}
		key := k.Key() + k.Doubt()
		i := slices.Index(keys, key)
		if i < 0 {
			i, groups, keys = len(groups), append(groups, Group{Case: k}), append(keys, key)
		}
		groups[i].Agents = append(groups[i].Agents, k.Agent())
	}
	return groups, missing
}

// rankOf puts the default agent first.
func rankOf(agent config.Agent) int {
	if agent.IsDefault {
		return 0
	}
	return 1
}

// Singles returns the case as each single operation that tables cover: a message and a reaction, or both kinds of call.
func (k *Case) Singles() (cases []*Case) {
	for _, operation := range Operations(k.Channel()) {
		if single, err := k.As(operation); err == nil {
			cases = append(cases, single)
		}
	}
	return cases
}

// Operations returns those of a channel's [Case.Singles].
func Operations(id channel.ID) []string {
	isRare := func(name string) bool { return id.IsChat() && name != channel.Message && name != channel.Reaction }
	return slices.DeleteFunc(id.Operations(), isRare)
}

// ConfiguredChats returns the [Senders] of the chat channels that a config has.
func ConfiguredChats(c *config.Config, in effective.Inputs) (groups []Group, err error) {
	for _, in.Channel = range channel.Chats() {
		if effective.IsOn(c.Root.Get("channels", string(in.Channel))) {
			more, err := Senders(c, in)
			if err != nil {
				return nil, err
			}
			groups = append(groups, more...)
		}
	}
	return groups, nil
}
