package check

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/upgrade"
)

// Result is a config and what was found in it.
type Result struct {
	lint.Result
	Config *config.Config
	Target release.Target

	options Options
}

// Claim states the target, and how sure the findings are. Under Whole, that rests on the table of keys.
func (r Result) Claim() release.Claim {
	claim := r.Target.Claim(release.Config)
	if r.options.RetryOnly {
		return claim
	}
	var basis string
	table := r.Table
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

// IsWhole reports that no finding was left out for not being about retries.
func (r Result) IsWhole() bool { return !r.options.RetryOnly }

// Migrates reports that the whole config has errors, and that the target should start all the same, after it rewrites the file.
func (r Result) Migrates() bool {
	if r.options.RetryOnly || r.Table.Own || r.Config.Root == nil || !lint.Has(r.Findings, lint.Error) {
		return false
	}
	outlook := r.Outlook()
	return outlook.Gateway == upgrade.Starts && outlook.Cause == upgrade.Migrated
}

// OlderStamp returns the release in the config's stamp, if that is older than the target.
func (r Result) OlderStamp() string {
	stamped, isStamped := r.Config.Stamp()
	if !isStamped || !stamped.IsBefore(r.Target) {
		return ""
	}
	return stamped.Version
}
