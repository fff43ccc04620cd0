package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Describe says what becomes of a fault, in words that follow its path and show none of the user's values.
func Describe(f Fault) string {
	switch beside := f.neighbour(); {
	case beside.then == fates.Blocks:
		return "retired, and OpenClaw cannot migrate it beside " + safetext.Path(beside.path)
	case f.Fate == fates.Stuck && f.Kind == wholeschema.UnknownKey:
		return "retired, and OpenClaw cannot migrate it"
	case f.Fate == fates.Unknown || f.Fate == fates.Stuck:
		return f.Message()
	case f.Settings == nil:
		return cmp.Or(mendings[f.situation], "mended")
	}
	kept := slices.DeleteFunc(slices.Clone(f.Settings), func(s Setting) bool { return !goesSomewhere(s) })
	lost := slices.DeleteFunc(slices.Clone(f.Settings), func(s Setting) bool { return goesSomewhere(s) || s.Idle })
	switch {
	case len(kept) > 0 && len(lost) > 0:
		return destination(f, kept) + ", without " + names(f, lost)
	case len(kept) > 0:
		return destination(f, kept)
	case len(lost) == 0:
		return "dropped; it had no effect"
	case lost[0].Stored:
		return "dropped from the file; OpenClaw's own migration stores it elsewhere"
	case lost[0].target != nil:
		return "dropped, since " + safetext.Path(lost[0].target) + " is set"
	case len(lost[0].Path) > len(f.Path):
		return "dropped, with " + names(f, lost)
	}
	return "dropped"
}

// mendings say what OpenClaw does about a broken rule.
var mendings = map[fates.Situation]string{
	fates.RepeatedID:     "gets a number, since another agent has it",
	fates.IrregularID:    "written in its plain form",
	fates.NoDefaultAgent: "added, since no agent is the default",
	fates.NoDefaultEntry: "added, since no agent is the default",
}

// destination names the deepest place that holds all of kept, and is no deeper than the fault's key calls for.
func destination(f Fault, kept []Setting) string {
	to := kept[0].target
	if rest := kept[0].Path[len(f.Path):]; len(rest) < len(to) && slices.Equal(rest, to[len(to)-len(rest):]) {
		to = to[:len(to)-len(rest)]
	}
	for _, s := range kept {
		for len(to) > 0 && !isAbove(to, s.target) {
			to = to[:len(to)-1]
		}
	}
	if i := slices.Index(to, fates.Wildcard); i >= 0 {
		to = to[:i]
	}
	switch written := kept[0].row.Writes[kept[0].row.To]; {
	case len(to) == 0:
		return "moved to several places"
	case len(kept) == 1 && kept[0].row.Times != 0:
		return "moved to " + safetext.Path(to) + ", times " + human.Number(kept[0].row.Times)
	case len(kept) == 1 && written != nil && slices.Equal(to, f.Path):
		return "replaced by " + string(written)
	case len(kept) == 1 && written != nil:
		return "replaced by " + safetext.Path(to) + ": " + string(written)
	}
	return "moved to " + safetext.Path(to)
}

// names lists the keys just below the fault's that hold settings.
func names(f Fault, settings []Setting) string {
	const listed = 4
	partlyKept := map[string]bool{}
	for _, s := range f.Settings {
		if goesSomewhere(s) {
			partlyKept[s.Path[len(f.Path)]] = true
		}
	}
	var keys []string
	for _, s := range settings {
		rest := s.Path[len(f.Path):]
		if !partlyKept[rest[0]] {
			rest = rest[:1]
		}
		if name := safetext.Path(rest); !slices.Contains(keys, name) {
			keys = append(keys, name)
		}
		if len(keys) > listed {
			return strings.Join(keys[:listed], ", ") + " and more"
		}
	}
	return human.List(keys)
}
