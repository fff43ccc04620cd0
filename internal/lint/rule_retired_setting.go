package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

var ruleRetiredSetting = Rule{
	Name:     "retired-setting",
	Severity: Error,
	What: "A retry, backoff or timeout setting that other releases have and the target does not. " +
		"Telegram's `timeoutSeconds`, `auth.cooldowns`, `cron.retry` and `agents.defaults.runRetries` are among those that went in " +
		release.FirstRetired + ".",
	Why:       "OpenClaw refuses the whole config. Where these settings exist, they are left alone.",
	Example:   "{ cron: { retry: { maxAttempts: 3 } } }",
	ExampleOn: release.FirstRetired,
	Repair:    "Remove it, or move it if it has a successor. Removing it is unsafe, as it drops the tuning.",
}

// retiredSetting returns the finding for a setting that the target refuses and the release of that version has.
func (p *pass) retiredSetting(f fault, version string) Finding {
	severity, verb := timingSeverity(f), "refuses"
	if severity != Error {
		verb = "probably refuses"
	}
	found := at(f.Span, f.Path, fmt.Sprintf("%s %s %s, which is a setting of %s", p.target.Name(), verb, safetext.Path(f.Path), version), "")
	found.Severity, found.mayStop = severity, true
	switch found.Repair, found.Fix = p.migration(f); {
	case found.Repair != "":
	case release.Compare(version, p.table.Release) > 0:
		// The file has most likely been migrated, and its stamp has not.
		found.Repair = "if you run that release, say so with --openclaw " + version
	default:
		found.Repair, found.Fix = "remove it", removal(f.Member, true)
	}
	return found
}
