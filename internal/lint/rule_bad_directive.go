package lint

var ruleBadDirective = Rule{
	Name:     "bad-directive",
	Severity: Warning,
	What:     "A `retrylint-disable` comment that switches nothing off.",
	Why:      "A slip in the rule's name would otherwise go unnoticed.",
	Example:  "// retrylint-disable slow-sned\n{}",
	Repair: "Write `retrylint-disable`, `retrylint-disable-line` or `retrylint-disable-next-line`, then the names of rules. " +
		"A reason may follow ` -- `.",
}

// Set here because the check lists the rules, this one among them.
func init() { ruleBadDirective.check = checkDirectives }

func checkDirectives(p *pass) {
	const form = "write, for example: // retrylint-disable-next-line slow-send -- a reason"
	for _, d := range p.directives.all {
		if _, known := directiveVerbs[d.verb]; !known {
			p.report(at(d.span, nil, "this is not retrylint-disable, -disable-line or -disable-next-line", form))
			continue
		}
		if len(d.rules) == 0 {
			p.report(at(d.span, nil, "this comment names no rule", form))
		}
		for _, name := range d.rules {
			if err := CanDisable(name); err != nil {
				p.report(at(d.span, nil, err.Error(), form))
				break
			}
		}
	}
}
