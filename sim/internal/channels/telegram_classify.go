package channels

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// layerVerdict judges a [wire.LayerError].
func layerVerdict(err error, retryResting, retryDeadline bool) retry.Verdict {
	return retry.Verdict{
		Reason: err.Error(),
		Retry:  errors.Is(err, wire.ErrResting) && retryResting || errors.Is(err, wire.ErrDeadline) && retryDeadline,
	}
}

// classifySend retries only what proves that nothing was posted.
func (t telegramAdapter) classifySend(err error) retry.Verdict {
	f, ok := errors.AsType[wire.Failure](err)
	if !ok {
		return layerVerdict(err, t.Has(release.SendsRetryUnsentErrors), false)
	}
	v := f.Verdict
	switch {
	case f.Status == http.StatusMisdirectedRequest:
		v.Retry = t.Has(release.RetriesMisdirected) && (!f.HTML || t.Has(release.SendsRetryUnsentErrors))
	case f.Status != 0:
		v.Retry = f.Status == http.StatusTooManyRequests && !f.HTML
	case f.Kind == fault.ConnectTimeout:
		v.Retry = t.Has(release.SendsRetryConnectTimeout)
	default:
		v.Retry = f.Kind.NeverConnects() && t.knows(f.Kind)
	}
	return v
}

// knows reports whether the release takes a fault for one of the network.
func (t telegramAdapter) knows(kind fault.Kind) bool {
	return kind != fault.NetDown || t.Has(release.TelegramKnowsNetDown)
}

// Reactions are judged by the error's text, not by its status.
var transientWords = []string{"timeout", "connect", "reset", "closed", "unavailable", "temporarily"}

func (t telegramAdapter) classifyReaction(err error) retry.Verdict {
	opaque := t.Has(release.ReactionsRetryOpaqueErrors)
	f, ok := errors.AsType[wire.Failure](err)
	if !ok {
		return layerVerdict(err, opaque, opaque)
	}
	v := f.Verdict
	switch {
	case f.HTML:
		v.Retry = opaque
	case f.Status == 0:
		v.Retry = t.knows(f.Kind)
	case f.Status == http.StatusTooManyRequests:
		v.Retry = true
	case f.Status == http.StatusMisdirectedRequest:
		v.Retry = t.Has(release.RetriesMisdirected)
	default:
		v.Retry = slices.ContainsFunc(transientWords, func(word string) bool { return strings.Contains(v.Reason, word) })
	}
	return v
}
