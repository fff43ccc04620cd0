package whatif

import (
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
)

// Survey is the settings in force on each channel, account and agent, and what the common faults do there.
type Survey struct {
	Subject
	SDKCap   effective.Cap `json:"sdk_cap"`
	Channels []Sender      `json:"channels"`
	// Fixed says that the target has no retry block.
	Fixed bool `json:"fixed"`
	// CapUnused says that no call on the target heeds SDKCap.
	CapUnused bool `json:"sdk_cap_unused,omitempty"`
	// Turns has a table for each set of agents that share their settings. TurnsUnknown says why some have none.
	Turns        []*Table `json:"runs,omitempty"`
	TurnsUnknown string   `json:"runs_unknown,omitempty"`
}

// Sender is a model provider, or those accounts of a chat channel that share their settings.
type Sender struct {
	Channel  safetext.Name    `json:"channel"`
	Evidence release.Evidence `json:"evidence"`
	Accounts []safetext.Name  `json:"accounts,omitempty"`
	// DefaultAccount is set if one of Accounts serves a send that names none.
	DefaultAccount safetext.Name       `json:"default_account,omitzero"`
	Policy         retry.Policy        `json:"policy"`
	Settings       []effective.Setting `json:"settings,omitempty"`
	// Faults has the effects of each fault on each of [Operations] in turn. A short survey has them only where they matter.
	Faults []Effect `json:"faults"`
	// Reply is nil for a model provider, and on a target whose replies are not known.
	Reply *Table `json:"reply,omitempty"`
	Case  *Case  `json:"-"`
}

// Table is what the common faults do to a whole reply or turn.
type Table struct {
	Operation string           `json:"operation"`
	Evidence  release.Evidence `json:"evidence"`
	// Delivery is set for a reply on Telegram, and Chain and Agents for a turn.
	Delivery *effective.Delivery `json:"delivery,omitempty"`
	Chain    *effective.Chain    `json:"chain,omitempty"`
	Agents   []safetext.Name     `json:"agents,omitempty"`
	Faults   []Effect            `json:"faults"`
	// WindowMs, if above 0, ends a model's retries whatever maxRetries says.
	WindowMs               int64 `json:"window_ms,omitempty"`
	WindowSparesRateLimits bool  `json:"window_spares_rate_limits,omitempty"`
	// LongestHintMs, if above 0, is the longest rate-limit hint that a turn with a fallback waits out.
	LongestHintMs int64 `json:"longest_hint_ms,omitempty"`
	Case          *Case `json:"-"`
}

// Table returns the table of a whole reply or turn, given its effects.
func (k *Case) Table(faults []Effect) *Table {
	t := &Table{
		Operation: k.Scenario().Operation, Evidence: k.Claim().Evidence, Delivery: k.Delivery(), Chain: k.Chain(), Faults: faults, Case: k,
	}
	if t.Chain != nil && k.Target().Recovery().Backoff != nil {
		backoff := k.Target().Recovery().Backoff
		t.WindowMs, t.WindowSparesRateLimits = backoff.WindowMs, backoff.WindowSparesRateLimits
	}
	if k.Heeds(settings.MaxRetryDelay) {
		t.LongestHintMs = int64(magnitude(k.Value(settings.MaxRetryDelay)))
	}
	return t
}

// TakeSurvey plays the common faults on the channels and agents that a config has. With all, it also plays them
// on the other channels, and on single sends and calls that no setting governs.
func TakeSurvey(c *config.Config, in effective.Inputs, all bool) (*Survey, error) {
	senders, err := Senders(c, in)
	if err != nil {
		return nil, err
	}
	first := senders[0]
	turns, missing := Turns(c, in)
	if !all {
		senders = InUse(senders, turns, missing, in)
	}
	if len(senders)+len(turns) == 0 {
		return nil, missing
	}
	s := SurveyOf(senders, turns, all)
	s.SDKCap, s.Fixed, s.CapUnused = first.Cap(), first.Target().Has(release.RefusesBlock), !settings.SDKCap.IsReadBy(first.Target())
	s.Warnings.Add(LeftOut(c, in)...)
	if missing != nil && !first.Target().IsDocumented() {
		s.TurnsUnknown = safetext.Escape(missing.Error())
	}
	return s, nil
}

// LeftOut names the chat channels that a report on the whole of a config says nothing of.
func LeftOut(c *config.Config, in effective.Inputs) item.List {
	names := effective.OtherChannels(c)
	if in.Channel != "" || names == nil {
		return nil
	}
	return item.List{effective.Notice(effective.NotSimulated, "replies on "+human.List(names)+" are not simulated")}
}

// SurveyOf is [TakeSurvey] for the given groups, of which there is at least one.
func SurveyOf(senders, turns []Group, all bool) *Survey {
	s := &Survey{Channels: make([]Sender, len(senders))}
	var cases []*Case
	var fills []func([]Effect)
	add := func(k *Case, fill func([]Effect)) { cases, fills = append(cases, k), append(fills, fill) }
	for i, g := range senders {
		sender := &s.Channels[i]
		*sender = g.sender()
		isWholeKnown := len(turns) > 0
		if g.Channel().IsChat() {
			reply, err := g.Whole()
			if isWholeKnown = err == nil; isWholeKnown {
				add(reply, func(faults []Effect) { sender.Reply = reply.Table(faults) })
			}
		}
		if all || g.IsTunable() || !isWholeKnown {
			for column, k := range g.Singles() {
				add(k, func(faults []Effect) { sender.addColumn(column, faults) })
			}
		}
	}
	for _, g := range turns {
		add(g.Case, func(faults []Effect) {
			t := g.Table(faults)
			t.Agents, s.Turns = g.Agents, append(s.Turns, t)
		})
	}
	for i, faults := range EffectsOf(cases, true) {
		fills[i](faults)
	}
	if len(senders) > 0 { // another release may stand in for the tables
		cases = slices.Insert(cases, 0, senders[0].Case)
	}
	s.Subject = SubjectOf(cases)
	return s
}

// addColumn puts each effect after those of the same fault.
func (s *Sender) addColumn(column int, faults []Effect) {
	for row, e := range faults {
		s.Faults = slices.Insert(s.Faults, row*(column+1)+column, e)
	}
}

// sender describes the group, less its faults.
func (g Group) sender() Sender {
	var areas release.Area
	for _, operation := range Operations(g.Channel()) {
		areas |= g.Channel().Area(operation)
	}
	s := Sender{
		Channel: safetext.ModelName(string(g.Inputs().Channel)), Evidence: g.ClaimOf(areas | g.Area()).Evidence, Accounts: g.Accounts,
		DefaultAccount: g.DefaultAccount, Policy: g.Simulator.Policy(), Faults: []Effect{}, Case: g.Case,
	}
	if g.Channel().HasBlock() {
		s.Settings = g.Settings()
	}
	return s
}

// SubjectOf returns the subject of a result about several cases. It claims no more than holds for each.
func SubjectOf(cases []*Case) Subject {
	subject := cases[0].Subject()
	for _, k := range cases[1:] {
		claim, held := k.Claim(), subject.OpenClaw
		if claim.Version == held.Version && claim.Evidence == release.Inferred && held.Evidence != release.Inferred {
			subject.OpenClaw = claim
		}
		subject.Warnings.Add(k.Notices()...)
	}
	return subject
}
