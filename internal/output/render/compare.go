package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// ComparisonView writes what changes between two targets.
type ComparisonView struct {
	// All lists every key and fault, where a short report would count the rest.
	All bool
}

// Write opens with whether the other release starts and how the script or the common faults end there.
func (v ComparisonView) Write(p page.Page, c *compare.Comparison) {
	if c.Upgrade != nil {
		verdict, why := startVerdict(c)
		p.Say(page.Strong|startStyle(c.Upgrade), verdict)
		p.Say(page.Plain, why)
	}
	if c.Before != nil {
		endings(p, c)
	} else {
		p.Say(page.Plain, faultsVerdict(c))
	}
	to := c.To
	if to.Remark == c.OpenClaw.Remark {
		to.Remark = "" // it has just been said
	}
	p.Say(page.Faint, "From "+c.OpenClaw.String()+" to "+to.String()+"; "+configName(c.Config))
	p.Items(slices.DeleteFunc(slices.Clone(c.Warnings), func(it item.Item) bool {
		return it.Topic == effective.RetiredBlock || it.Topic == effective.RetiredTimeout // the keys say as much
	})...)
	if c.Upgrade != nil && len(c.Upgrade.Keys) > 0 {
		v.refusedKeys(p, c)
	}
	if c.Before != nil {
		sideBySide(p, c)
	} else {
		v.changedFaults(p, c)
	}
}

// shown returns how many of count entries a short report has room for. It never leaves out just one.
func (v ComparisonView) shown(count, room int) int {
	if v.All || count <= room+1 {
		return count
	}
	return room
}

func more(p page.Page, count int) {
	if count > 0 {
		p.Say(page.Faint, fmt.Sprintf("and %d more; --all lists them", count))
	}
}

// endings writes how the script ends on each target.
func endings(p page.Page, c *compare.Comparison) {
	if !c.Differs {
		p.Say(page.Plain, "No difference.")
	}
	for _, s := range []*whatif.Simulation{c.Before, c.After} {
		ending := func(p page.Page, label string, s *whatif.Simulation) {
			p.Line(page.Plain.On(label+": "), page.Join(" ", outcomeStyle(s.Outcome).On(Verdict(s.Timeline)+"."), page.Plain.On(otherEnds(s))))
		}
		ending(p, s.OpenClaw.Version, s)
		if s.Then != nil {
			ending(p.Indented(2), WholeName(s.Then.Operation), s.Then)
		}
		p.Indented(2).Say(page.Plain, page.Sentence(s.ThenUnknown))
	}
}

func sideBySide(p page.Page, c *compare.Comparison) {
	before, after := c.Before.Requests, c.After.Requests
	table := page.NewTable("#", c.OpenClaw.Version, "", c.To.Version)
	for i := range max(len(before), len(after)) {
		was, now, mark := requestCell(before, i), requestCell(after, i), page.Caution.On("≠")
		if slices.Equal(was, now) {
			mark = page.Plain.On("=")
		}
		table.Add(page.Plain.On(strconv.Itoa(i+1)), was, mark, now)
	}
	p.Heading(3, page.Plain, title(c.Before))
	p.Indented(2).Table(table)
	p.Gap()
	said := map[string]bool{}
	for _, s := range []*whatif.Simulation{c.Before, c.After} {
		for _, caveat := range cmp.Or(s.Then, s).Caveats {
			if !said[caveat] {
				p.Say(page.Faint, s.OpenClaw.Version+": "+caveat)
			}
			said[caveat] = true
		}
	}
}

// requestCell gives the time of a request and its answer, and whose it is where that changes.
func requestCell(requests []sim.Request, i int) page.Text {
	if i >= len(requests) {
		return page.Plain.On("-")
	}
	r := requests[i]
	cell := slices.Concat(page.Plain.On(human.Exact(r.AtMs)+": "), page.Code.On(r.Answer))
	if i > 0 && r.Target != requests[i-1].Target {
		cell = slices.Concat(cell.And(" from "), page.Code.On(r.Target))
	}
	return cell
}
