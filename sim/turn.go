package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim/internal/outer"
)

type (
	// Turn describes a whole model turn, the operation "run".
	Turn = outer.Turn
	// Model is one in a turn's chain.
	Model = outer.Model
	// Profile is one of a model's stored keys or logins.
	Profile = outer.Profile
)

// NewRun is [New] for the operation "run", with a chain of models. It keeps the turn, which must not change afterwards.
func NewRun(s Scenario, turn Turn) (*Simulator, error) {
	s.Channel, s.Operation = cmp.Or(s.Channel, Anthropic), wholeTurn
	return prepare(s, turn)
}

func checkLimits(t Turn) error {
	const most, latestMs = 50, 24 * 3_600_000
	crowded := slices.IndexFunc(t.Models, func(m Model) bool { return len(m.Profiles) > most })
	switch turns := len(t.AtMs); {
	case len(t.Models) > most:
		return fmt.Errorf("the chain is past the limit of %d models", most)
	case crowded >= 0:
		return fmt.Errorf("the provider of %s is past the limit of %d auth profiles", safetext.Quoted(t.Models[crowded].Name), most)
	case turns > most:
		return fmt.Errorf("%d turns are past the limit of %d", turns, most)
	case turns > 0 && (!slices.IsSorted(t.AtMs) || t.AtMs[0] < 0 || t.AtMs[turns-1] > latestMs):
		return errors.New("the turns' times must be in order, from 0 to 24h")
	}
	return nil
}
