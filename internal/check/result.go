package check

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Result is a config and what was found in it.
type Result struct {
	lint.Result
	Config *config.Config
	Target release.Target

	options Options
}

// Claim states the target, and how sure the findings are. For a whole check, that rests on the table of keys.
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
	case r.Target.IsDocumented():
		return remarked(claim, "other keys as in "+table.Release)
	case table.Exact:
		claim.Evidence = release.Recorded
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
	claim.Evidence = release.Inferred
	return remarked(claim, basis)
}

func remarked(claim release.Claim, remark string) release.Claim {
	claim.Remark = strings.TrimPrefix(claim.Remark+"; "+remark, "; ")
	return claim
}

// LatestRefusesBlock reports that no release is known, and that the newest would refuse the config's retry block.
func (r Result) LatestRefusesBlock() bool {
	return r.Target.IsDocumented() && r.Target.Source == release.FromDefault && len(r.Config.Blocks()) > 0
}

// IsWhole reports that no finding was left out for not being about retries.
func (r Result) IsWhole() bool { return !r.options.RetryOnly }

// Items returns the findings, each with its place and with the command that fixes it.
func (r Result) Items() item.List {
	items, evidence := make(item.List, len(r.Findings)), r.Claim().Evidence
	for i, f := range r.Findings {
		items[i] = f.Placed()
		items[i].Evidence = evidence
	}
	return items
}
