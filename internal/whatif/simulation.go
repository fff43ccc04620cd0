package whatif

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// Subject is what every result starts by naming.
type Subject struct {
	OpenClaw release.Claim `json:"openclaw"`
	// Config is the file's name, or "" for the built-in defaults.
	Config   string    `json:"config"`
	Warnings item.List `json:"warnings,omitempty"`
}

// Subject returns the case's subject.
func (k *Case) Subject() Subject {
	return Subject{OpenClaw: k.Claim(), Config: k.Config().Name(), Warnings: k.Notices()}
}

// Simulation is one run, with all that is said about it.
type Simulation struct {
	Subject
	Account safetext.Name `json:"account,omitzero"`
	// Provider is set if it is not the timeline's channel, which then stands in for it.
	Provider string `json:"provider,omitempty"`
	Script   string `json:"script"`
	// Seed and Draw say where the jitter came from; one of them is set.
	Seed   *uint64        `json:"seed,omitempty"`
	Draw   *float64       `json:"draw,omitempty"`
	SDKCap *effective.Cap `json:"sdk_cap,omitempty"`
	// Chain is set for a run, and Delivery for a reply on Telegram.
	Chain    *effective.Chain    `json:"chain,omitempty"`
	Delivery *effective.Delivery `json:"delivery,omitempty"`
	*sim.Timeline
	Bounds sim.Bounds `json:"bounds"`
	// Of several turns, Bounds are those of the first, as the timeline is, and LastTurnBounds and Sample those of the last.
	LastTurnBounds *sim.Bounds `json:"last_turn_bounds,omitempty"`
	Sample         *sim.Sample `json:"sample,omitempty"`
	Elsewhere      []OtherEnd  `json:"elsewhere,omitempty"`
	// Then is the whole reply or turn, from its first request, where a message or a call does not
	// tell how it ends. It has only the warnings that are its own. ThenUnknown says why it is missing.
	Then        *Simulation `json:"then,omitempty"`
	ThenUnknown string      `json:"then_unknown,omitempty"`
	// IsPortable asks for files to be named so that a page does not change with the working directory, or when lines move.
	IsPortable bool `json:"-"`
}

// Timeline runs the case once.
func (k *Case) Timeline() (*sim.Timeline, error) {
	// A run past the request limit is refused far sooner if nothing is written down.
	if _, err := k.Simulator.Result(k.Draws()); err != nil {
		return nil, err
	}
	return k.Simulator.Run(k.Draws())
}

// Simulate runs the case once, works out its bounds, and goes on to the whole reply or turn where that adds to it.
func (k *Case) Simulate() (*Simulation, error) {
	s, err := k.SimulateAlone()
	if err != nil || !k.IsFirstPart() {
		return s, err
	}
	s.Then, err = k.rest(s.Outcome)
	if err != nil && s.Outcome != sim.Delivered {
		s.ThenUnknown = safetext.Escape(err.Error())
	}
	if s.Then != nil {
		s.Then.Warnings = slices.DeleteFunc(s.Then.Warnings, func(n item.Item) bool { return slices.Contains(s.Warnings, n) })
	}
	return s, nil
}

// rest returns the whole reply or turn, or nil if it and its start both end in delivery.
func (k *Case) rest(start sim.Outcome) (*Simulation, error) {
	whole, err := k.Whole()
	if err != nil {
		return nil, err
	}
	result, err := whole.Simulator.Result(k.Draws())
	if err != nil || start == sim.Delivered && result.Outcome == sim.Delivered {
		return nil, err
	}
	return whole.SimulateAlone()
}

// SimulateAlone runs the case once and works out its bounds.
func (k *Case) SimulateAlone() (*Simulation, error) {
	timeline, err := k.Timeline()
	if err != nil {
		return nil, err
	}
	s := &Simulation{Subject: k.Subject(), Account: k.Account(), Script: k.Inputs().Script, Timeline: timeline}
	if !k.Channel().IsChat() {
		s.SDKCap = new(k.Cap())
	}
	if k.Name() != string(k.Channel()) {
		s.Provider = k.Name()
	}
	if timeline.Operation == channel.Reply {
		s.Delivery = k.Delivery()
	}
	s.Chain = k.Chain()
	in := k.Inputs()
	s.Draw = in.Draw
	if in.Draw == nil {
		s.Seed = &in.Seed
	}
	s.Bounds, err = k.Simulator.ForTurn(0).Bounds()
	if err == nil && k.Simulator.Turns() > 1 {
		s.LastTurnBounds = &sim.Bounds{}
		*s.LastTurnBounds, err = k.Simulator.Bounds()
	}
	if err != nil {
		return nil, err
	}
	if s.Chain != nil {
		s.Warnings.Add(s.beyondTheRun()...)
		s.Caveats = slices.Concat(s.Caveats, s.Chain.Notes)
	}
	return s, nil
}

// JudgedBounds returns the bounds that tests and tuning go by: of several turns, the last one's.
func (s *Simulation) JudgedBounds() sim.Bounds { return *cmp.Or(s.LastTurnBounds, &s.Bounds) }

// beyondTheRun notices a deadline that this run reaches, and that the simulator heeds only in a silence.
func (s *Simulation) beyondTheRun() item.List {
	deadline := s.Chain.Deadline
	if deadline == nil || float64(max(s.Bounds.LatestMs, s.JudgedBounds().LatestMs)) <= 1000*deadline.Value {
		return nil
	}
	return item.List{effective.Notice(effective.NotSimulated,
		fmt.Sprintf("%s is %s (%s), and may end the turn sooner than is shown", deadline.Key, human.Number(deadline.Value), deadline.Origin))}
}

// OtherEnd is what some releases do in place of the documented policy.
type OtherEnd struct {
	Releases []string `json:"releases"`
	sim.Result
	// AvoidsDuplicate may be all that sets it apart.
	AvoidsDuplicate bool `json:"-"`
}

// Elsewhere returns, when the target is the documented policy, the recorded
// releases that would end the run otherwise.
func (k *Case) Elsewhere() []OtherEnd {
	if !k.Target().IsDocumented() {
		return nil
	}
	documented, err := k.Simulator.Result(k.Draws())
	if err != nil {
		return nil
	}
	var otherEnds []OtherEnd
	previous := documented
	for _, target := range release.RecordedIn(k.Area()) {
		other, err := k.On(target.Version)
		if err != nil {
			continue
		}
		result, err := other.Simulator.Result(k.Draws())
		switch {
		case err != nil, SameEnd(result, documented):
		case SameEnd(result, previous) && len(otherEnds) > 0:
			last := &otherEnds[len(otherEnds)-1]
			last.Releases = append(last.Releases, target.Version)
		default:
			otherEnds = append(otherEnds, OtherEnd{[]string{target.Version}, result, documented.MayDuplicate && !result.MayDuplicate})
		}
		previous = result
	}
	return otherEnds
}

// SameEnd reports whether two runs end alike.
func SameEnd(a, b sim.Result) bool {
	a.AttemptsUsed = b.AttemptsUsed
	return a == b
}
