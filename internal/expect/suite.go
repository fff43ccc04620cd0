package expect

import (
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Suite is a file of expectations, ready to check.
type Suite struct {
	// Slips are faults in the file itself. If there are any, it has no tests.
	Slips []lint.Finding
	// Refusals are errors in the configs that it names, whose tests are left out.
	Refusals []lint.Finding
	Tests    []Test
}

// LoadSuite reads the tests in f and their configs. onRelease, if set, replaces every target that the file names.
func LoadSuite(f *syntax.File, onRelease string) (Suite, error) {
	tests, slips, err := readTests(f, onRelease)
	if err != nil || len(slips) > 0 {
		return Suite{Slips: slips}, err
	}
	type subject struct {
		config *config.Config
		target release.Target
	}
	var suite Suite
	refused := map[subject]bool{}
	for _, t := range tests {
		s := subject{t.Case.Config(), t.Case.Target()}
		if _, seen := refused[s]; !seen {
			blockers := lint.Blockers(s.config, s.target)
			refused[s] = len(blockers) > 0
			suite.Refusals = append(suite.Refusals, blockers...)
		}
		if !refused[s] {
			suite.Tests = append(suite.Tests, t)
		}
	}
	return suite, nil
}
