package whatif

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

// Survey is the policy in force on every channel and account.
type Survey struct {
	Subject
	SDKCap   effective.Cap `json:"sdk_cap"`
	Channels []Sender      `json:"channels"`
	// Fixed says that the target has no retry settings.
	Fixed bool `json:"fixed"`
	// CapUnused says that no call on the target heeds SDKCap.
	CapUnused bool `json:"sdk_cap_unused,omitempty"`
	// Runs has the agent's whole turn or, if the config names no model, one for each provider. RunsUnknown says why there is none.
	Runs        []*Story `json:"runs,omitempty"`
	RunsUnknown string   `json:"runs_unknown,omitempty"`
	OtherAgents []string `json:"other_agents,omitempty"`
}

// Sender is a model provider, or those accounts of a chat channel that share their settings.
type Sender struct {
	Channel  sim.Channel      `json:"channel"`
	Evidence release.Evidence `json:"evidence"`
	Accounts []string         `json:"accounts,omitempty"`
	// DefaultAccount is set if one of Accounts serves a send that names none.
	DefaultAccount string              `json:"default_account,omitempty"`
	Policy         retry.Policy        `json:"policy"`
	Settings       []effective.Setting `json:"settings,omitempty"`
	Faults         []Consequence       `json:"faults"`
	// Reply is nil for a model provider, and on a target whose replies are not known.
	Reply *Story `json:"reply,omitempty"`
}

// Group is the case of one [Sender].
type Group struct {
	*Case
	// AccountIDs are safe to print, as is DefaultID, which is set if one of them serves a send that names none.
	AccountIDs []string
	DefaultID  string
}

// Groups resolves the channel and the account that in names, or else all of them.
func Groups(c *config.Config, in effective.Inputs) ([]Group, error) {
	channels := sim.Channels()
	if in.Channel != "" {
		channels = []sim.Channel{in.Channel}
	}
	var groups []Group
	for _, channel := range channels {
		one := in
		one.Channel, one.Operation, one.IsSurvey = channel, "", true
		if in.Channel == "" {
			one = one.Applicable()
		}
		setup, err := effective.Resolve(c, one)
		if err != nil {
			return nil, err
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
	type identity struct {
		block    config.Block
		scenario sim.Scenario
	}
	var groups []Group
	places, unnamed := map[identity]int{}, setup.Accounts().Default()
	for _, s := range setup.EachAccount() {
		settings := identity{s.Block(), s.Scenario()}
		if _, seen := places[settings]; !seen {
			k, err := Prepare(s)
			if err != nil {
				return nil, err
			}
			places[settings] = len(groups)
			groups = append(groups, Group{Case: k})
		}
		g, id := &groups[places[settings]], s.AccountName()
		g.AccountIDs = append(g.AccountIDs, id)
		if s.AccountID() == unnamed {
			g.DefaultID = id
		}
	}
	return groups, nil
}

// areas are those that the group's table of faults covers.
func (g Group) areas() release.Area {
	var areas release.Area
	for _, operation := range Operations(g.Channel()) {
		areas |= channel.ID(g.Channel()).Area(operation)
	}
	return areas
}

// sender describes the group, less its faults.
func (g Group) sender() Sender {
	s := Sender{Channel: sim.Channel(g.Name()), Evidence: g.ClaimOf(g.areas()).Evidence, Accounts: g.AccountIDs, DefaultAccount: g.DefaultID, Policy: g.Simulator.Policy()}
	if s.Channel.IsChat() {
		s.Settings = g.Settings()
	}
	return s
}

// TakeSurvey plays the common faults on each group. Its channels are in their order.
func TakeSurvey(groups []Group) *Survey {
	last := groups[len(groups)-1]
	survey := &Survey{Subject: subjectOf(groups), SDKCap: last.Cap(), Fixed: last.Target().Has(release.RefusesBlock)}
	survey.CapUnused = !last.capHasEffect()
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	work.Go(func() error { survey.addRuns(groups); return nil })
	// Many accounts have equal settings.
	tables := map[sim.Scenario]*senderTables{}
	for _, g := range groups {
		if tables[g.Scenario()] == nil {
			t := &senderTables{}
			tables[g.Scenario()] = t
			work.Go(func() error { t.fill(g.Case); return nil })
		}
	}
	_ = work.Wait() // none of them fails
	for _, g := range groups {
		s, t := g.sender(), tables[g.Scenario()]
		s.Faults = t.faults
		if t.reply != nil {
			s.Reply = new(*t.reply)
			s.Reply.Delivery = g.Delivery()
		}
		survey.Channels = append(survey.Channels, s)
	}
	return survey
}

type senderTables struct {
	faults []Consequence
	reply  *Story
}

func (t *senderTables) fill(k *Case) {
	t.faults = k.Faults()
	if k.Channel().IsChat() {
		t.reply, _ = k.StoryTable() // the only error is that replies are not known
	}
}

func (s *Survey) addRuns(groups []Group) {
	runs, err := Runs(groups)
	if err != nil && !groups[0].Target().IsDocumented() {
		s.RunsUnknown = safetext.Escape(err.Error())
	}
	for _, k := range runs {
		s.warn(k.Notices())
		s.Runs, s.OtherAgents = append(s.Runs, k.storyOf(k.endurances())), k.OtherAgents()
	}
}

// Runs returns the whole turns that stand for the providers among groups: the
// agent's, or one for each provider if it has no chain or one was asked for.
func Runs(groups []Group) ([]*Case, error) {
	var runs []*Case
	for _, g := range groups {
		if g.Channel().IsChat() {
			continue
		}
		in := g.Inputs()
		in.Operation = channel.Run
		isAgents := len(groups) > 1 && (g.NamesModels() || len(in.Fallbacks) > 0)
		if isAgents {
			in.Channel = ""
		}
		k, err := Resolve(g.Config(), in)
		if err != nil {
			return nil, err
		}
		runs = append(runs, k)
		if isAgents {
			break
		}
	}
	return runs, nil
}

// subjectOf claims no more than holds for every group.
func subjectOf(groups []Group) Subject {
	subject := Subject{Config: groups[0].Config().Name()}
	var areas release.Area
	for _, g := range groups {
		areas |= g.areas()
		subject.warn(g.Notices())
	}
	subject.OpenClaw = groups[0].ClaimOf(areas)
	return subject
}

// Summary is the settings of the chat channels that a config has, without their faults.
type Summary struct {
	Senders []Sender
	// SDKCap is nil unless something sets it.
	SDKCap    *effective.Cap
	CapUnused bool
}

// Summarise says what a config puts in force on a release, by default its own.
func Summarise(c *config.Config, onRelease string) (Summary, error) {
	groups, err := Groups(c, effective.Inputs{Release: onRelease})
	if err != nil {
		return Summary{}, err
	}
	var summary Summary
	for _, g := range groups {
		if g.Channel().IsChat() && c.Root.Get("channels", string(g.Channel())) != nil {
			summary.Senders = append(summary.Senders, g.sender())
		}
	}
	if limit := groups[0].Cap(); limit.Source != effective.ByDefault {
		summary.SDKCap, summary.CapUnused = &limit, !groups[0].capHasEffect()
	}
	return summary, nil
}
