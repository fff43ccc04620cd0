package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/config"
	"github.com/retrylint/retrylint/internal/edit"
	"github.com/retrylint/retrylint/internal/syntax"
)

// Repair is the result of applying fixes, before anything is written.
type Repair struct {
	Changes []edit.Change
	Fixed   int
	// After is the config as it will then load.
	After *config.Config
	// Obstacle is a syntax error with no fix, on account of which the others were not made.
	Obstacle *syntax.Error
}

// maxPasses bounds the rounds: a fix can uncover another, or wait for one that it overlaps.
const maxPasses = 32

// ApplyFixes applies fixes until none is left. check returns a config's findings.
// If the result would not parse, it changes nothing.
func ApplyFixes(c *config.Config, unsafe bool, check func(*config.Config) []Finding) (Repair, error) {
	r := Repair{After: c}
	texts := map[string]string{}
	for range maxPasses {
		var groups [][]edit.Edit
		for _, f := range check(r.After) {
			if f.Fix != nil && len(f.Fix.Edits) > 0 && (unsafe || !f.Fix.Unsafe) {
				groups = append(groups, f.Fix.Edits)
			}
		}
		if len(groups) == 0 {
			break
		}
		edited, made := edit.Apply(groups)
		for f, text := range edited {
			texts[config.Identity(f)] = text
		}
		next, err := c.WithTexts(texts)
		if err != nil {
			return Repair{}, err
		}
		if r.After.Root != nil && next.Root == nil {
			return Repair{}, fmt.Errorf("fixing %s would break it, so it is unchanged; this is a bug in retrylint", c.Name())
		}
		r.After, r.Fixed = next, r.Fixed+made
	}
	if len(r.After.SyntaxErrors) > 0 {
		undone := Repair{After: c}
		if r.Fixed > 0 {
			undone.Obstacle = r.After.SyntaxErrors[0]
		}
		return undone, nil
	}
	var err error
	r.Changes, err = c.Changes(texts)
	return r, err
}
