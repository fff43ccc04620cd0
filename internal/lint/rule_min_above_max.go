package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
)

var ruleMinAboveMax = Rule{
	Name:     "min-above-max",
	Severity: Warning,
	What:     "A `minDelayMs` above `maxDelayMs`, whether written or by default.",
	Why:      "OpenClaw raises the maximum to the minimum, so every backoff is the same and longer than the cap that was asked for.",
	Example:  "{ channels: { telegram: { retry: { minDelayMs: 5000, maxDelayMs: 1000 } } } }",
	Repair:   "Lower the one or raise the other. The unsafe fix swaps them.",
	check: func(p *pass) {
		for _, b := range p.tuned {
			if b.written.MinDelayMs <= b.written.MaxDelayMs || b.written.MaxDelayMs == 0 {
				continue
			}
			low, high := b.Entry(config.MinDelayMs), b.Entry(config.MaxDelayMs)
			key, lowName, highName := config.MinDelayMs, config.MinDelayMs, config.MaxDelayMs
			if low == nil {
				key, lowName = config.MaxDelayMs, "the default "+lowName
			} else if high == nil {
				highName = "the default " + highName
			}
			f := b.at(key, fmt.Sprintf("%s (%s) is above %s (%s), so the maximum is raised and every backoff is %s",
				lowName, human.Number(b.written.MinDelayMs), highName, human.Number(b.written.MaxDelayMs), human.Exact(int64(b.inForce.MaxDelayMs))),
				"set both, with minDelayMs the lower")
			if low != nil && high != nil {
				f.Fix = fix("swaps them", true, edit.Replace(low.Span, high.Text()), edit.Replace(high.Span, low.Text()))
			}
			p.report(f)
		}
	},
}
