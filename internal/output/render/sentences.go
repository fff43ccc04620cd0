package render

import (
	"fmt"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Verdict says how a timeline ended, in a person's words.
func Verdict(t *sim.Timeline) string {
	switch t.Operation {
	case channel.Reply:
		return replyEnding(t)
	case channel.Run:
		if len(t.Turns) > 1 {
			return turnsEnding(t)
		}
		return runEnding(t.Judged(), t.Models[0])
	}
	return sendEnding(t.Result)
}

// phrase is words that are said only if they apply.
type phrase struct {
	applies bool
	text    string
}

func joinPhrases(first string, rest ...phrase) string {
	for _, p := range rest {
		if p.applies {
			first += ", " + p.text
		}
	}
	return first
}

func sendEnding(r sim.Result) string {
	return joinPhrases(fmt.Sprintf("%s after %s and %s", r.Outcome, human.Count(r.RequestCount, "request"), human.Exact(r.ElapsedMs)),
		phrase{r.MayDuplicate, "may be duplicated"},
		phrase{r.EarlyRetry, "retried before the server's hint"},
		phrase{r.Failover, "surfaced for failover"})
}

func runEnding(r sim.Result, primary string) string {
	effort := fmt.Sprintf("after %s and %s", human.Spoken(r.ElapsedMs), human.Count(r.RequestCount, "request"))
	switch {
	case r.RequestCount == 0:
		return "failed with no request, as every key is cooling down"
	case r.Outcome != sim.Delivered:
		return joinPhrases("failed "+effort, phrase{r.FellBack, "with a fallback tried from " + human.Spoken(r.FallbackMs)})
	case r.AnsweredBy != primary:
		return "answered by fallback " + safetext.Escape(r.AnsweredBy) + " " + effort
	}
	return "answered by " + safetext.Escape(r.AnsweredBy) + " " + effort
}

// Outlook puts the bounds of an operation in a sentence.
func Outlook(operation string, b sim.Bounds) string {
	lead := "However the timing falls"
	switch {
	case b.Runtime != "":
		return "That is what OpenClaw's own runtime would do; nothing is proved of " + b.Runtime
	case b.Sampled:
		lead = "In the runs that were sampled"
	}
	requests := human.Count(b.MaxRequests, "request")
	if b.MinRequests != b.MaxRequests {
		requests = fmt.Sprintf("%d–%s", b.MinRequests, requests)
	}
	times := human.SpokenRange(b.EarliestMs, b.LatestMs)
	switch {
	case operation == channel.Reply && !b.CanFail && !b.CanPark && !b.IsShaped:
		return joinPhrases(fmt.Sprintf("%s: always arrives, %s, after %s", lead, lateness(b.EarliestMs, b.LatestMs), requests),
			phrase{b.CanDuplicate, "and may arrive twice"})
	case operation == channel.Reply:
		ends := outcomes(b, "arrives", "waits for a restart", losses(b, "lost for good"))
		return joinPhrases(fmt.Sprintf("%s: %s, %s, %s", lead, ends, requests, times),
			phrase{b.CanDeliver && b.CanDuplicate, "and may arrive twice"})
	case operation == channel.Run:
		answered := "answered"
		if b.AnsweredBy != "" {
			answered += " by " + safetext.Escape(b.AnsweredBy)
		}
		return fmt.Sprintf("%s: %s, %s, %s%s", lead, outcomes(b, answered, "", "failed"), requests, times, fallbackTimes(b))
	}
	return fmt.Sprintf("%s: %s, %s, %s", lead, outcomes(b, "delivered", "", "failed"), requests, human.Range(b.EarliestMs, b.LatestMs))
}

func possibleEnds(b sim.Bounds, delivered, parked, failed string) (possible []string) {
	for _, p := range []phrase{{b.CanDeliver, delivered}, {b.CanPark, parked}, {b.CanFail, failed}} {
		if p.applies {
			possible = append(possible, p.text)
		}
	}
	return possible
}

func outcomes(b sim.Bounds, delivered, parked, failed string) string {
	possible := possibleEnds(b, delivered, parked, failed)
	if len(possible) == 1 {
		return "always " + possible[0]
	}
	return strings.Join(possible, " or ")
}

// fallbackTimes says nothing if the first fallback is always the last request.
func fallbackTimes(b sim.Bounds) string {
	when := " after " + human.SpokenRange(b.EarliestFallbackMs, b.LatestFallbackMs)
	if b.LatestFallbackMs == 0 {
		when = " at once"
	}
	switch {
	case !b.CanFallBack, b.AlwaysFallsBack && !b.CanFail && b.EarliestFallbackMs == b.EarliestMs && b.LatestFallbackMs == b.LatestMs:
		return ""
	case b.AlwaysFallsBack:
		return "; a fallback is asked" + when
	}
	return "; a fallback may be asked" + when
}

// ReleaseRange names a run of releases by its ends.
func ReleaseRange(versions []string) string {
	if len(versions) > 2 {
		return versions[0] + " to " + versions[len(versions)-1]
	}
	return human.List(versions)
}

// OtherEnding says how a send or a call ends, to a reader who has just seen the documented end.
func OtherEnding(d whatif.OtherEnd) string {
	if d.AvoidsDuplicate && d.Outcome == sim.Delivered {
		return sendEnding(d.Result) + ", with no duplicate"
	}
	return sendEnding(d.Result)
}

// Behaviour puts the effect on a single send or call in a few words.
func Behaviour(c whatif.Effect) string {
	text := "not retried"
	if c.Retried {
		text = human.Count(c.Requests, "request")
		if c.AtLeast {
			text = "over " + text
		}
		if c.SurvivesMs == 0 && !c.Sampled {
			text += " at once"
		} else {
			text += ", survives " + survival(c)
		}
	}
	return joinPhrases(text, phrase{c.MayDuplicate, "may duplicate"}, phrase{c.EarlyRetry, "retries early"}, phrase{c.Failover, "fails over"})
}
