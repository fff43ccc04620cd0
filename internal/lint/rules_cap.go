package lint

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
	"github.com/retrylint/retrylint/retry/stainless"
)

// These rules are about the variable that caps the waits of a provider's SDK.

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

func checkUnreadableCap(p *pass) {
	v := p.SDKCap()
	limit, misread := p.target.ParseCap(v.Value)
	if !misread || !CapHasEffect(p.target) {
		return
	}
	f := at(v.Span, []string{stainless.CapVariable}, "", "write seconds as plain digits, such as 120, or off")
	where := ""
	if v.Span.File == nil {
		f.Span, where = wholeschema.Opening(p.Files[0].Root), " in this shell's environment"
	}
	f.Text = fmt.Sprintf("%s is \"%s\"%s, which OpenClaw does not understand: the cap is %s s",
		stainless.CapVariable, safetext.Setting(v.Value), where, human.Number(float64(limit)))
	p.report(f)
}

func checkUnusedCap(p *pass) {
	if v := p.SDKCap(); v.Span.File != nil && v.Value != "" && !CapHasEffect(p.target) {
		p.report(at(v.Span, []string{stainless.CapVariable},
			fmt.Sprintf("%s does nothing on %s, whose model calls skip the SDK's retries", stainless.CapVariable, p.target.Name()),
			"remove it; `retrylint policy` names the settings that shape a model turn"))
	}
}

// CapHasEffect reports whether any model call on target has SDK retries for the cap to end.
func CapHasEffect(target release.Target) bool {
	return !target.Has(release.TurnsSkipSDKRetries) || !target.Has(release.OneShotsSkipSDKRetries)
}

// modelAdvice says how the retries of model calls can be shaped on the target.
func (p *pass) modelAdvice() string {
	if CapHasEffect(p.target) {
		return "model calls are retried by the provider's SDK and then fail over: list agents.defaults.model.fallbacks, " +
			"and cap the SDK's waits with " + stainless.CapVariable
	}
	return "OpenClaw itself retries a model turn and then fails over: list agents.defaults.model.fallbacks, " +
		"and see `retrylint policy` for the runner's settings"
}
