package risk

import (
	"net/http"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// shortOutageMs is an outage that a reply ought to survive: a router's restart, or a service's bad minute.
const shortOutageMs = 60_000

// ofReplies returns one point for the faults that a setting would get a reply through, and one for the rest.
func ofReplies(s subject) (points []Point) {
	whole, err := s.Whole()
	if err != nil {
		return nil
	}
	s.Case = whole
	var probes []whatif.Remedy
	var curable, rest []fault.Common
	var scripts []string
	for _, f := range s.CommonFaults() {
		script := f.Lasting(shortOutageMs).String()
		r, ok := s.Quickest(script)
		if !ok || r.Outcome == sim.Delivered && s.Survives(script) {
			continue
		}
		if probes == nil {
			probes = s.Probes()
		}
		if slices.ContainsFunc(probes, func(p whatif.Remedy) bool {
			other, ok := p.Quickest(script)
			return ok && (other.Outcome == sim.Delivered || other.LastRequestMs > r.LastRequestMs)
		}) {
			curable, scripts = append(curable, f), append(scripts, script)
		} else {
			rest = append(rest, f)
		}
	}
	if len(curable) > 0 {
		points = append(points, s.savedReply(s.lostReply(ReplyLost, curable), scripts))
	}
	if len(rest) > 0 {
		p := s.lostReply(Unavoidable, rest)
		p.Repair = "no setting changes that"
		points = append(points, p)
	}
	return points
}

// savedReply gives a point the settings that get a reply through every script. Its command names only
// those that the search needs: the point's own, and then each that the remedy so far does not get through.
func (s subject) savedReply(p Point, scripts []string) Point {
	q := whatif.Search{Budget: searchBudget}
	var survive []string
	for next := p.Case.Inputs().Script; ; {
		q.Scripts, survive = append(q.Scripts, next), append(survive, "--survive", next)
		remedy, _ := s.Search(q)
		if remedy == nil {
			p.Command = s.command("tune", survive...)
			return p
		}
		i := slices.IndexFunc(scripts, func(script string) bool { return !slices.Contains(q.Scripts, script) && !remedy.Survives(script) })
		if i < 0 {
			p.Repair, p.Command = s.gain(remedy, q.Scripts[0]), s.command("tune", append(survive, "--write")...)
			return p
		}
		next = scripts[i]
	}
}

// gain says what a remedy does for a reply in an outage, and what it costs.
func (s subject) gain(remedy *whatif.Remedy, script string) string {
	text := "with " + remedy.String() + " it survives a minute"
	if long := remedy.Long(); long != nil && !long.Survives(script) {
		text += " if it is short"
	}
	if s.Previews() && !remedy.Previews() {
		text += ", " + effective.StreamingOffCost
	}
	return text
}

// lostReply words the shortest outage that one of the faults can lose a reply in.
func (s subject) lostReply(topic item.Topic, faults []fault.Common) Point {
	worst, step := whatif.Effect{SurvivesMs: shortOutageMs + 1}, faults[0].Step
	for _, f := range faults {
		if worst.SurvivesMs == 0 {
			break
		}
		if e, err := s.Effect(f.Step, nil); err == nil && e.SurvivesMs < worst.SurvivesMs {
			worst, step = e, f.Step
		}
	}
	outage, reply := "one "+step.String()+" error", s.Channel().Title()+" reply"+whose("account", s.Accounts, len(s.Setup.Accounts().IDs()))
	if worst.SurvivesMs > 0 {
		outage = "over " + human.BriefAtMost(worst.SurvivesMs) + " of " + inWords(step)
	} else if worst.Retried {
		outage = "a moment of " + inWords(step)
	}
	text := outage + " can lose a " + reply
	if worst.Beyond == sim.Parked {
		text = outage + " can hold a " + reply + " until a restart"
	}
	if len(faults) > 1 && topic != Unavoidable {
		text += ", as can " + human.Count(len(faults)-1, "other fault")
	}
	return s.point(topic, text, step.Lasting(shortOutageMs).String(), faults)
}

// inWords says what an outage is of to someone who does not know the script language.
func inWords(step fault.Step) string {
	kind := "server errors"
	switch step.Status {
	case 0:
		kind = "network faults"
	case http.StatusTooManyRequests:
		kind = "rate limits"
	}
	return kind + " (" + step.String() + ")"
}
