package risk

import (
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

const (
	noticedMs = 20_000  // a person in a chat notices this long a wait,
	givenUpMs = 900_000 // and by this long takes the bot for dead
)

// ofTurns plays each common fault on the primary's provider, for good.
func ofTurns(s subject) []Point {
	provider := s.Chain().Models[0].Provider
	script := func(f fault.Step) string {
		f.On = provider
		return whatif.LongOutage(f)
	}
	const turns = "every turn" + ofAgents
	overload := script(fault.Overload)
	b, err := s.BoundsOf(overload)
	if err != nil || s.Runtime().IsCertain() {
		return nil
	}
	var failing, late, stuck []fault.Common
	for _, f := range fault.Catalogue(fault.OfTurn | fault.Lockout) {
		switch r, ok := s.Quickest(script(f.Step)); {
		case !ok:
		case b.CanFail && r.Outcome != sim.Delivered:
			failing = append(failing, f)
		case r.ElapsedMs > givenUpMs && f.Kind == fault.Timeout:
			stuck = append(stuck, f)
		case r.FallbackMs > noticedMs && f.Kind != fault.Timeout && !f.HasHint():
			late = append(late, f)
		}
	}

	var points []Point
	switch {
	case b.CanFail:
		p := s.point(TurnFails, "an outage at "+s.Name()+" fails "+turns+" "+after(b.EarliestMs, b.LatestMs), overload, failing)
		if backed, found := s.WithFallback(); found && backed.Survives(overload) {
			p.Repair, p.Command = s.addFallback(backed, overload)
		}
		points = append(points, p)
	case b.LatestFallbackMs > noticedMs:
		text := "in an outage at " + s.Name() + ", " + turns + " waits " + human.BriefRange(b.EarliestFallbackMs, b.LatestFallbackMs) +
			" for its fallback"
		points = append(points, s.soonerFallback(s.point(LateFallback, text, overload, late)))
	}
	if len(stuck) > 0 {
		silence := script(stuck[0].Step)
		text := "if " + s.Name() + " goes silent, " + turns + " hangs for over " + human.Spoken(givenUpMs)
		points = append(points, s.deadline(s.point(TurnFails, text, silence, stuck)))
	}
	return points
}

// addFallback returns the advice to add a remedy's fallback, and OpenClaw's command for that, which reaches only the usual config.
// Where it will not do, the advice names the key, and the command shows what the fallback does.
func (s subject) addFallback(backed whatif.Remedy, script string) (repair, command string) {
	agents := slices.DeleteFunc(slices.Clone(s.Config().Agents()), func(agent config.Agent) bool {
		return !slices.ContainsFunc(s.Agents, func(name safetext.Name) bool { return name.Real() == agent.ID })
	})
	repair = "add " + backed.String() + " that you have a key for"
	place, byCommand := whatif.FallbackPlace(s.Config(), agents)
	if byCommand && len(s.flags) == 0 {
		fallbacks := backed.Fallbacks()
		return repair, whatif.AddFallback + fallbacks[len(fallbacks)-1]
	}
	return repair + ", in " + place, s.command("simulate", append(whatif.Flags(backed.Inputs().Settings), script)...)
}

// soonerFallback gives a point the settings that ask the fallback promptly, or marks it as unavoidable.
func (s subject) soonerFallback(p Point) Point {
	script, goal := p.Case.Inputs().Script, whatif.PromptFallback
	remedy, _ := s.Search(whatif.Search{Goal: goal, Scripts: []string{script}, Budget: searchBudget})
	if remedy == nil {
		return p
	}
	within := human.Exact(goal.FallbackWithinMs)
	p.Repair = "with " + remedy.String() + " it is asked within " + within
	before, _ := s.Effect(fault.Overload, nil)
	if after, _ := remedy.Effect(fault.Overload, nil); after.SurvivesMs < before.SurvivesMs {
		p.Repair += ", but a turn then survives " + human.BriefAtMost(after.SurvivesMs) + " with every model down, not " +
			human.BriefAtMost(before.SurvivesMs)
	}
	p.Command = s.command("tune", "--survive", script, "--fallback-within", human.Number(float64(goal.FallbackWithinMs/1000))+"s", "--write")
	return p
}

// deadline gives a point the provider's timeout that ends its silence in time.
func (s subject) deadline(p Point) Point {
	script := p.Case.Inputs().Script
	q := whatif.Search{Goal: whatif.Goal{WithinMs: givenUpMs / 3}, Scripts: []string{script}, Budget: searchBudget}
	if remedy := s.SearchByHand(q); remedy != nil {
		verb := "add "
		if slices.Contains(remedy.Inputs().Settings.Chosen(), settings.ProviderTimeout) {
			verb = "set "
		}
		p.Repair, p.Command = verb+remedy.String(), s.command("simulate", append(whatif.Flags(remedy.Inputs().Settings), script)...)
	}
	return p
}

func after(earliestMs, latestMs int64) string {
	if latestMs == 0 {
		return "at once"
	}
	return "after " + human.BriefRange(earliestMs, latestMs)
}
