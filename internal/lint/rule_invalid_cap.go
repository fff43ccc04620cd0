package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
	"github.com/retrylint/retrylint/retry/stainless"
)

var ruleInvalidCap = Rule{
	Name:     "invalid-cap",
	Severity: Error,
	What: "`" + stainless.CapVariable + "` in the config's `env` with a value that is not a string or, from " + release.FirstRetired +
		", outside `env.vars`.",
	Why:     "OpenClaw refuses the whole config.",
	Example: "{ env: { vars: { " + stainless.CapVariable + ": 10 } } }",
	Repair:  "Write it as a string under `env.vars`. `--fix` adds the quotes, and moves it there.",
}

var capPaths = [][]string{{"env", stainless.CapVariable}, {"env", "vars", stainless.CapVariable}}

func isCap(path []string) bool {
	return slices.ContainsFunc(capPaths, func(capPath []string) bool { return slices.Equal(path, capPath) })
}

// invalidCap returns the finding for a cap that is no string, or that stands where the target takes no variable.
func (p *pass) invalidCap(f fault) Finding {
	kind, text := f.Value.Kind(), f.Value.Text()
	if kind == syntax.String {
		found := at(f.Span, f.Path, p.target.Name()+" refuses variables directly under env", "move it into env.vars")
		_, found.Fix = p.migration(f)
		return found
	}
	message := "a variable must be a string; found " + wholeschema.DescribeSetting(f.Value)
	found := at(wholeschema.Opening(f.Value), f.Path, message, "put the value in quotes")
	if (kind == syntax.Number || kind == syntax.Bool) && safetext.Setting(text) == text {
		found.Fix = rewrite(f.Value, `"`+text+`"`, false)
	}
	return found
}
