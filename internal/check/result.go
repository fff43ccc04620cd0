package check

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/upgrade"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Result is a config and what was found in it.
type Result struct {
	Config   *config.Config
	Target   release.Target
	Findings []lint.Finding

	options     Options
	wholeErrors func() int
}

// Claim states the target, and how sure the findings are. Under Whole, that rests on the table of keys.
func (r Result) Claim() release.Claim {
	claim := r.Target.Claim(release.Config)
	if !r.options.Whole {
		return claim
	}
	var basis string
	table := lint.TableFor(r.Target, r.options.Options)
	switch {
	case table.Own && r.options.Release == "":
		basis = "keys from your schema, the rest from this release, which is most like it"
	case table.Own:
		basis = "keys from your schema"
	case table.Exact:
		claim.Evidence = "recorded"
		return claim
	default:
		basis = "keys going by " + table.Release + ", so only warnings"
	}
	if len(table.Skipped) > 0 {
		const listed = 3
		keywords := slices.Clone(table.Skipped[:min(len(table.Skipped), listed)])
		if len(table.Skipped) > listed {
			keywords = append(keywords, "other keywords")
		}
		basis += "; the parts of your schema that use " + human.List(keywords) + " were skipped"
	}
	claim.Evidence, claim.Remark = "inferred", strings.TrimPrefix(claim.Remark+"; "+basis, "; ")
	return claim
}

// isUndecided reports that nothing names a release.
func (r Result) isUndecided() bool {
	return r.Target.IsDocumented() && r.Target.Source == release.FromDefault
}

// LatestRefusesBlock reports that no release is known, and that the newest would refuse the config's retry block.
func (r Result) LatestRefusesBlock() bool {
	return r.isUndecided() && len(r.Config.Blocks()) > 0 && release.Newest().Has(release.RefusesBlock)
}

// WholeErrors counts the errors that checking the whole config would add.
func (r Result) WholeErrors() int {
	if r.options.Whole || r.Config.Root == nil || r.Target.IsDocumented() && !r.isUndecided() {
		return 0
	}
	return r.wholeErrors()
}

// SkipsKeys reports that a user's schema could be followed only in part.
func (r Result) SkipsKeys() bool { return r.options.Table != nil && len(r.options.Table.Skipped) > 0 }

// Migrates reports that the whole config has errors, and that the target should start all the same, after it rewrites the file.
func (r Result) Migrates() bool {
	if !r.options.Whole || r.options.Table != nil || !lint.Has(r.Findings, lint.Error) {
		return false
	}
	table := lint.TableFor(r.Target, r.options.Options)
	faults := wholeschema.Check(r.Config, table)
	// The rules know of some errors that no table shows, and no migration is recorded for those.
	atFault := map[string]bool{}
	for _, f := range faults {
		atFault[strings.Join(f.Path, ".")] = true
	}
	isUnforeseen := func(f lint.Finding) bool {
		for depth := range f.Path {
			if atFault[strings.Join(f.Path[:depth+1], ".")] {
				return false
			}
		}
		return f.Severity == lint.Error
	}
	if slices.ContainsFunc(r.Findings, isUnforeseen) {
		return false
	}
	outlook := upgrade.Foresee(r.Config, table, faults)
	return outlook.Gateway == upgrade.Starts && outlook.Cause == upgrade.Migrated
}

// OlderStamp returns the release in the config's stamp, if that is older than the target.
func (r Result) OlderStamp() string {
	stamped, err := r.Config.Target("", release.FromConfig)
	if err != nil || !stamped.IsBefore(r.Target) {
		return ""
	}
	return stamped.Version
}
