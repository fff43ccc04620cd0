// Package whatif joins a config and a user's choices into simulations, and answers the
// questions that take many: what each common fault leads to, and what would help.
package whatif

import (
	"strconv"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

// Case is a setup with its simulator prepared.
type Case struct {
	*effective.Setup
	Simulator *sim.Simulator
}

// Prepare checks the setup's channel, operation and script, and makes it ready to run.
func Prepare(s *effective.Setup) (*Case, error) {
	simulator, err := newSimulator(s)
	if err != nil {
		return nil, err
	}
	return &Case{s, simulator}, nil
}

func newSimulator(s *effective.Setup) (*sim.Simulator, error) {
	if s.Scenario().Operation == channel.Run {
		return sim.NewRun(s.Scenario(), s.Turn())
	}
	return sim.New(s.Scenario())
}

func prepared(s *effective.Setup, err error) (*Case, error) {
	if err != nil {
		return nil, err
	}
	return Prepare(s)
}

// Resolve is [effective.Resolve], then [Prepare].
func Resolve(c *config.Config, in effective.Inputs) (*Case, error) {
	return prepared(effective.Resolve(c, in))
}

// Notices returns the setup's notices, and the simulator's about the script.
func (k *Case) Notices() item.List {
	notices := k.Setup.Notices()
	for _, warning := range k.Simulator.ScriptWarnings() {
		notices = append(notices, effective.Notice(effective.SuspectScript, warning))
	}
	return notices
}

// WithScript returns the same case for another script.
func (k *Case) WithScript(script string) (*Case, error) {
	simulator, err := k.Simulator.WithScript(script)
	if err != nil {
		return nil, err
	}
	return &Case{k.Setup.WithScript(script), simulator}, nil
}

// With returns the same case with these settings chosen too.
func (k *Case) With(values settings.Values) (*Case, error) { return prepared(k.Setup.With(values)) }

// As returns the same case for another operation.
func (k *Case) As(operation string) (*Case, error) { return prepared(k.Setup.As(operation)) }

// On returns the same case on another release.
func (k *Case) On(name string) (*Case, error) { return prepared(k.Setup.On(name)) }

// Whole returns the same case as a whole reply or turn. Where that is not known, the error is [sim.ErrNotKnown].
func (k *Case) Whole() (*Case, error) { return k.As(k.Channel().WholeOperation()) }

// IsFirstPart reports whether the operation is the start of a whole reply or turn: a message or a call, on a real release.
func (k *Case) IsFirstPart() bool {
	operation := k.Scenario().Operation
	return !k.Target().IsDocumented() && operation == k.Channel().DefaultOperation() && operation != k.Channel().WholeOperation()
}

// Current returns a setting's value or, for retries that nothing sets, the number that the release usually makes.
func (k *Case) Current(s *settings.Setting) string {
	if value := k.Value(s); value != "" || s != settings.MaxRetries {
		return value
	}
	return strconv.Itoa(k.Simulator.Policy().Attempts - 1)
}

// Survives reports whether a script is proved to end in delivery.
func (k *Case) Survives(script string) bool {
	b, err := k.BoundsOf(script)
	return err == nil && Goal{}.metBy(b)
}

// Quickest plays a script with the lowest draws, which costs far less than its bounds. It is not ok if the case cannot have that script.
func (k *Case) Quickest(script string) (r sim.Result, ok bool) {
	s, err := k.Simulator.WithScript(script)
	if err != nil {
		return r, false
	}
	return quickest(s), true
}

// BoundsOf returns the bounds of another script.
func (k *Case) BoundsOf(script string) (sim.Bounds, error) {
	s, err := k.Simulator.WithScript(script)
	if err != nil {
		return sim.Bounds{}, err
	}
	return s.Bounds()
}

// play runs a script once, with every draw pinned. A run that passes the request limit counts as failed.
func play(s *sim.Simulator, draw float64) sim.Result {
	r, err := s.Result(sim.Pin(draw))
	if err != nil {
		r.Outcome = sim.Failed
	}
	return r
}

// quickest returns the run with the lowest draws.
func quickest(s *sim.Simulator) sim.Result { return play(s, 0) }

// bounds returns the simulator's bounds. A run that passes the request limit proves nothing, and counts as sampled.
func bounds(s *sim.Simulator) sim.Bounds {
	b, err := s.Bounds()
	b.Sampled = b.Sampled || err != nil
	return b
}

// alwaysDelivers reports whether every run within the bounds ends in delivery.
func alwaysDelivers(b sim.Bounds) bool { return b.CanDeliver && !b.CanFail && !b.CanPark }
