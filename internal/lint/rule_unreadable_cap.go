package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
	"github.com/retrylint/retrylint/retry/stainless"
)

var ruleUnreadableCap = Rule{
	Name:     "unreadable-cap",
	Severity: Warning,
	What:     "A value of `" + stainless.CapVariable + "` that the target does not understand, wherever it is set.",
	Why:      "OpenClaw falls back to 60 s without a word. Older releases read the leading digits, so `5m` is 5 s there.",
	Example:  "{ env: { vars: { " + stainless.CapVariable + `: "5m" } } }`,
	Repair:   "Write seconds as plain digits, or `off`.",
	check: func(p *pass) {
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
	},
}
