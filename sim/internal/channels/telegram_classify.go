package channels

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// retriesSend allows only what proves that nothing was posted.
func (t *telegramAdapter) retriesSend(err error) bool {
	switch f := answerIn(err); {
	case f == noAnswer:
		return errors.Is(err, wire.ErrResting) && t.Has(release.SendsRetryUnsentErrors)
	case f.Status == http.StatusMisdirectedRequest:
		return t.Has(release.RetriesMisdirected) && (!f.HTML || t.Has(release.SendsRetryUnsentErrors))
	case f.Status != 0:
		return f.Status == http.StatusTooManyRequests && !f.HTML
	case f.Kind == fault.ConnectTimeout:
		return t.Has(release.SendsRetryConnectTimeout)
	default:
		return f.Kind.NeverConnects() && t.knows(f.Kind)
	}
}

// knows reports whether the release takes a fault for one of the network.
func (t *telegramAdapter) knows(kind fault.Kind) bool {
	return kind != fault.NetDown || t.Has(release.TelegramKnowsNetDown)
}

// Reactions are judged by the error's text, not by its status.
var transientWords = []string{"timeout", "connect", "reset", "closed", "unavailable", "temporarily"}

func (t *telegramAdapter) retriesReaction(err error) bool {
	switch f := answerIn(err); {
	case f.HTML, errors.Is(err, wire.ErrResting), errors.Is(err, wire.ErrDeadline):
		return t.Has(release.ReactionsRetryOpaqueErrors)
	case f.Status == 0:
		return t.knows(f.Kind)
	case f.Status == http.StatusMisdirectedRequest:
		return t.Has(release.RetriesMisdirected)
	default:
		return f.Status == http.StatusTooManyRequests ||
			slices.ContainsFunc(transientWords, func(word string) bool { return strings.Contains(f.Verdict.Reason, word) })
	}
}

// judge is how the queue reads Telegram's errors.
func (t *telegramAdapter) judge(err error, _ int) outer.Proof {
	switch f := answerIn(err); {
	case f.Kind.NeverConnects():
		return outer.Unsent
	// These are a TelegramRequestNotStartedError, which rethrowTelegramSendError marks only outside the attempt loop.
	case (f.Status == http.StatusMisdirectedRequest || errors.Is(err, wire.ErrResting)) && t.Target.Queue().UnsentWhileResting:
		return outer.Replayable
	case f.Status == 0 || f.HTML:
		return outer.NoProof
	// The chat is gone, or the bot blocked.
	case f.Kind == fault.Status && (f.Status == http.StatusBadRequest || f.Status == http.StatusForbidden):
		return outer.Permanent
	}
	return outer.Overlooked
}
