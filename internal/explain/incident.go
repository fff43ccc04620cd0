package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Incident is a failure in a log, with its replay.
type Incident struct {
	Kind    logs.Kind  `json:"kind"`
	Channel channel.ID `json:"channel"`
	Model   string     `json:"model,omitempty"`
	Agent   string     `json:"agent,omitempty"`
	Chat    string     `json:"chat,omitempty"`

	Cause logs.Cause `json:"cause"`
	logs.Span

	Outcome    logs.Outcome `json:"outcome"`
	FailoverTo string       `json:"failover_to,omitempty"`
	// TurnOutcome is how the whole turn ended, of which a model's incident is a part.
	TurnOutcome logs.Outcome `json:"turn_outcome,omitempty"`
	// Ending says how it ended, in words.
	Ending string `json:"ending"`

	// Script has this incident's own requests. If it is Guessed, Alike has the other faults that print the same lines.
	Script  string   `json:"script"`
	Guessed bool     `json:"guessed"`
	Alike   []string `json:"alike,omitempty"`
	// IsStated says that the log gives each error in it, so that only their number or a hint is guessed.
	IsStated bool     `json:"-"`
	Notes    []string `json:"notes,omitempty"`

	OpenClaw Release `json:"openclaw"`
	// Command replays the whole reply or turn, and is empty if the log shows too little. Replay is what it runs.
	Command string           `json:"command"`
	Replay  *effective.Setup `json:"-"`
	// Reproduces says that the replay was run, and did what the log shows.
	Reproduces bool     `json:"reproduces"`
	Next       []Advice `json:"next,omitempty"`
	// Continues says that the next incident is of the same turn, and so has the same replay.
	Continues bool `json:"-"`
}

// Target is the chat channel or the provider/model.
func (i Incident) Target() string { return strings.TrimSuffix(string(i.Channel)+"/"+i.Model, "/") }

// Title is the incident in one line.
func (i Incident) Title() string {
	return strings.TrimSpace(i.Start.Short() + " " + i.Target() + " " + cmp.Or(i.Script, string(i.Cause)) + ": " + string(i.Outcome))
}

func (x *Explainer) explain(seen *logs.Incident) Incident {
	i := x.replayed(seen, x.gateway(seen.Release))
	i.Kind, i.Channel, i.Model, i.Chat, i.Cause, i.Span = seen.Kind, seen.Channel, seen.Model, seen.Chat, seen.Cause, seen.Span
	i.Outcome, i.FailoverTo, i.Ending = seen.Outcome, seen.FailoverTo, ending(seen)
	if turn := seen.Turn; turn != nil {
		i.Script, i.Agent, i.TurnOutcome = fault.Script(callSteps(seen)...), turn.Agent, turn.Outcome
		i.Continues = turn.Calls[len(turn.Calls)-1] != seen
	}
	replayNotes := i.Notes
	i.doubt(seen)
	if !i.Continues {
		i.Notes = append(i.Notes, replayNotes...)
	}
	return i
}

func (i *Incident) note(applies bool, text string) {
	if applies {
		i.Notes = append(i.Notes, text)
	}
}

// doubt sets the notes to what the log leaves open.
func (i *Incident) doubt(seen *logs.Incident) {
	for _, f := range seen.Faults {
		i.Guessed = i.Guessed || f.Guessed
		for _, step := range f.Alike {
			if !slices.Contains(i.Alike, string(step)) {
				i.Alike = append(i.Alike, string(step))
			}
		}
	}
	isCall := seen.Kind == logs.ModelCall
	hidesAttempts := !isCall && seen.Kind != logs.Preview && i.Script != ""
	hidesHint := isCall && logs.ErasOf(i.OpenClaw.Version) == logs.Before8 && slices.ContainsFunc(seen.Faults, isBareRateLimit)
	i.Notes = nil
	i.note(isCall && i.Guessed && i.Script != "", "the lines that give each request's answer are missing")
	i.note(hidesAttempts, "the log shows only the last error of a send, not the attempts before it")
	i.note(hidesHint, "this release does not log a server's Retry-After")
	i.note(seen.Unsure, "these lines have no ids or times to join them by, so the grouping is a guess")
	i.note(!isCall && !seen.Channel.Logging().Recorded && i.Command != "", "this channel's lines were only read in OpenClaw's source")
	i.IsStated, i.Guessed = !i.Guessed, i.Guessed || hidesAttempts || hidesHint
}

// decidingFault names the answer that decided an incident.
func decidingFault(seen *logs.Incident) string {
	last := seen.LastFault()
	switch {
	case seen.Ending == logs.KeyDisabled:
		return "key disabled"
	case last.IsZero():
		return "not logged"
	case last.Guessed && last.Status == 0:
		return "network"
	}
	return last.Name()
}

func isBareRateLimit(f logs.Fault) bool { return f.Status == 429 && f.Body == "" && !f.HasHint() }

func ending(seen *logs.Incident) string {
	after, within := "", ""
	if took, _ := seen.End.Since(seen.Start); took.Seconds() >= 1 {
		span := human.Rough(took.Milliseconds())
		after, within = " "+span+" after the first failure", " within "+span
	}
	if seen.Turn != nil {
		return callEnding(seen, within)
	}
	mayHaveArrived := ""
	if last := seen.LastFault(); last.Status >= 500 || last.Status == 0 && seen.Ending != logs.QueueGaveUp {
		mayHaveArrived = ", though it may have arrived"
	}
	switch {
	case seen.Partial && seen.Outcome == logs.Failed:
		return "its first part arrived, and the rest was given up"
	case seen.Ending == logs.AsPlainText:
		return "sent again as plain text, which arrived"
	case seen.Outcome == logs.Delivered && seen.Restarted:
		return "the queue sent it after a restart," + cmp.Or(after, " late")
	case seen.Outcome == logs.Delivered:
		return "the queue sent it" + cmp.Or(after, " late")
	case seen.Outcome == logs.Parked:
		return "it waits in the delivery queue, and the log does not show it sent"
	case seen.Outcome == logs.Unknown && seen.Kind == logs.Preview:
		return "its preview was tried again, and OpenClaw does not log one that gets through"
	case seen.Outcome == logs.Unknown:
		return "the log does not show whether the delivery queue sent it later"
	case seen.Kind == logs.Preview:
		return "its preview was given up, and such a reply is never queued" + mayHaveArrived
	case seen.Ending == logs.QueueGaveUp:
		return "the queue used up its sends" + after
	case seen.Ending == logs.NotReplayed:
		return "the queue would not send it again" + mayHaveArrived
	case seen.Ending == logs.Rejected:
		return "the queue met an error that it takes for permanent"
	}
	return "the send was given up" + mayHaveArrived
}

func callEnding(seen *logs.Incident, within string) string {
	turn := seen.Turn
	how := "given up"
	if len(seen.Faults) > 0 && !slices.ContainsFunc(seen.Faults, func(f logs.Fault) bool { return f.Guessed || f.IsZero() }) {
		how += " after " + human.Count(len(seen.Faults), "request")
	}
	switch {
	case seen.Outcome == logs.Delivered:
		return "a retry was answered" + within
	case seen.Outcome == logs.Unknown && seen.Wakes.String() != "":
		return "it sleeps until " + seen.Wakes.Clock(seen.End) + ", as the server asked"
	case seen.Outcome == logs.Unknown:
		return "the log does not show how the retries ended"
	case seen.Ending == logs.KeyDisabled:
		how = "not asked, as an earlier auth or billing failure had disabled its key"
	case seen.Cause == logs.Cooldown || seen.Cause == logs.NoKey:
		how = "not asked"
	case seen.Ending == logs.WindowElapsed:
		how += ", as the time for retries had run out"
	case seen.Ending == logs.HintTooLong:
		how += ", as the server asked for a longer wait than maxRetryDelayMs"
	}
	switch {
	case turn.Calls[len(turn.Calls)-1] != seen:
		return how + "; " + cmp.Or(seen.FailoverTo, "a fallback") + " was next"
	case turn.Outcome == logs.Delivered:
		return how + "; " + cmp.Or(turn.AnsweredBy, "a fallback") + " answered"
	case turn.Outcome == logs.Failed:
		return how + "; the turn failed"
	case seen.FailoverTo != "":
		return how + "; the log does not show whether " + seen.FailoverTo + " answered"
	}
	return how + "; the log does not show whether a fallback answered"
}
