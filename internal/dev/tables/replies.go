package tables

import (
	"fmt"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
)

func queueRow(t release.Target) []string {
	q := t.Queue()
	if q == nil {
		return nil
	}
	var replays string
	switch q.Replays {
	case release.ReplaysNone:
		return []string{"Nothing that failed", "", ""}
	case release.ReplaysAll:
		replays = "Telegram: nothing. Discord: everything but a first send that timed out"
	case release.ReplaysUnsent:
		replays = "Sends that never connected"
	}
	if q.UnsentWhileResting {
		replays += ", and those that end in Telegram's 421 or with its routes resting"
	}
	looks := "At a start"
	if q.TimerMs > 0 {
		looks += ", and every " + human.Spoken(q.TimerMs)
	} else if q.PollMs > 0 {
		looks += "; Telegram also after each " + human.Spoken(q.PollMs) + " poll that succeeds, so not with `webhookUrl`"
	}
	return []string{replays, waits(q.LadderMs), looks}
}

func waits(ladderMs []int64) string {
	var words []string
	for _, ms := range ladderMs {
		words = append(words, human.Spoken(ms))
	}
	return strings.Join(words, ", ")
}

func previewRow(t release.Target) []string {
	q := t.Queue()
	if q == nil {
		return nil
	}
	const resent = "Sent as a message"
	p := q.Preview
	mode, unsent, refused, unanswered := "`"+q.Streaming+"`", resent, resent, "Lost"
	then := "then sent as a message"
	if p.ClaimsReply {
		then, refused = "then lost", resent+", unless it follows a retry"
	}
	if p.WaitsOutHints {
		unsent = fmt.Sprintf("%d tries that wait out hints, %s", p.Attempts, then)
	} else if p.Attempts > 1 {
		unsent = fmt.Sprintf("%d tries 1 s apart, or %d after a hint, %s", p.Attempts, p.Attempts-1, then)
	}
	if p.AlwaysResends {
		unanswered = resent + ", perhaps twice"
	}
	return []string{mode, unsent, refused, unanswered}
}
