package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

// Repair is the result of applying fixes, before anything is written.
type Repair struct {
	Changes []edit.Change
	Fixed   int
	// Unsafe holds a finding for each place that an unsafe fix changed.
	Unsafe []Finding
	// After is the config as it will then load.
	After *config.Config
	// Obstacle is a syntax error that is left, on account of which the others were not made.
	Obstacle *syntax.Error
}

// maxPasses bounds the rounds: a fix can uncover another, or wait for one that
// it overlaps. Syntax errors show one at a time, so small configs get many.
func maxPasses(c *config.Config) int {
	size := 1
	for _, f := range c.Files {
		size += len(f.Text)
	}
	return max(32, min(1000, 16<<20/size))
}

// ApplyFixes applies fixes until none is left. check returns a config's findings.
// If the result would not parse, it changes nothing.
func ApplyFixes(c *config.Config, unsafe bool, check func(*config.Config) []Finding) (Repair, error) {
	r := Repair{After: c}
	// A file that gives a setting to another is written after it, so that a crash between the two loses nothing.
	order := map[string]int{}
	noted := map[string]bool{}
	for range maxPasses(c) {
		var groups [][]edit.Edit
		for _, f := range check(r.After) {
			if len(f.edits()) > 0 && (unsafe || !f.Fix.Unsafe) {
				groups = append(groups, f.Fix.Edits)
				putSourceLast(f, order)
				if place := strings.Join(f.Path, "\x00"); f.Fix.Unsafe && !noted[place] {
					noted[place], r.Unsafe = true, append(r.Unsafe, f)
				}
			}
		}
		if len(groups) == 0 {
			break
		}
		changes, made := edit.Changes(groups...)
		next, err := r.After.With(changes...)
		if err != nil {
			return Repair{After: c}, err
		}
		if r.After.Root != nil && next.Root == nil {
			return Repair{After: c}, fmt.Errorf("fixing %s would break it, so it is unchanged; this is a bug in retrylint", c.Name())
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
	r.Changes = r.After.Unsaved()
	slices.SortStableFunc(r.Changes, func(a, b edit.Change) int { return order[config.Identity(a.File)] - order[config.Identity(b.File)] })
	return r, nil
}

// putSourceLast orders the file of a finding after any other that its fix edits.
func putSourceLast(f Finding, order map[string]int) {
	for _, e := range f.Fix.Edits {
		if f.Span.File != nil && e.Span.File != f.Span.File {
			source := config.Identity(f.Span.File)
			order[source] = max(order[source], order[config.Identity(e.Span.File)]+1)
		}
	}
}

// withholdPartialFixes drops a fix to a file that is included in several
// places, unless each of them asks for the very same edit.
func withholdPartialFixes(c *config.Config, findings []Finding) {
	askedBy := map[edit.Edit]int{}
	for _, f := range findings {
		for _, e := range f.edits() {
			if c.Uses(e.Span.File) > 1 {
				askedBy[edit.Replace(e.Span, e.Text)]++
			}
		}
	}
	isPartial := func(e edit.Edit) bool {
		asked := askedBy[edit.Replace(e.Span, e.Text)]
		return asked > 0 && asked != c.Uses(e.Span.File)
	}
	for i, f := range findings {
		if slices.ContainsFunc(f.edits(), isPartial) {
			findings[i].Fix = nil
		}
	}
}

func (f Finding) edits() []edit.Edit {
	if f.Fix == nil {
		return nil
	}
	return f.Fix.Edits
}
