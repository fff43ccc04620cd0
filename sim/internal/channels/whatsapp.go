package channels

import (
	"context"
	"errors"
	"math"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	whatsAppLimit      = 4000
	whatsAppDeadlineMs = 60_000
	whatsAppGrowth     = 1.8
)

var (
	whatsAppPolicy      = retry.Policy{Attempts: 12, MinDelayMs: 2000, MaxDelayMs: 30_000, Jitter: 0.25}
	whatsAppMediaPolicy = retry.Policy{Attempts: 3, MinDelayMs: 500, MaxDelayMs: 1000}

	// whatsAppReconnects follows sendTrackedMessage, and whatsAppMedia sendWhatsAppOutboundWithRetry.
	whatsAppReconnects = ownLoop(wire.AttemptLoop, whatsAppPolicy.Attempts, "backoff: 2 s, × 1.8 at each attempt, + 0 to 25%, up to 30 s",
		isDisconnected, func(attempt int, _ retry.Hint, draw float64) float64 {
			p := whatsAppPolicy
			base := min(p.MaxDelayMs, p.MinDelayMs*math.Pow(whatsAppGrowth, float64(attempt-1)))
			return min(p.MaxDelayMs, math.Round(base+float64(base*p.Jitter*draw)))
		})
	whatsAppMedia = ownLoop(wire.Fallback, whatsAppMediaPolicy.Attempts, "backoff: 500 ms, then 1 s",
		isDisconnected, retry.Backoff{Policy: whatsAppMediaPolicy}.Delay)
)

// whatsAppAdapter is WhatsApp's sender, which has a socket and makes no HTTP requests.
type whatsAppAdapter struct{ base }

func (*whatsAppAdapter) Refuses(a fault.Answer) string {
	switch a.Kind {
	case fault.OK, fault.Restart, fault.Refused, fault.SocketClosed, fault.Timeout, fault.Status:
		return ""
	default:
		return "WhatsApp has a socket: use ECONNREFUSED for no connection, socket-closed, timeout, or a status such as 500 for a refusal"
	}
}

func (*whatsAppAdapter) Misreads(_ fault.Answer, typed string) string {
	return "WhatsApp gives no hints, so " + typed + " is a plain refusal"
}

func isDisconnected(f *wire.Reply) bool {
	return f.Kind == fault.Refused || f.Kind == fault.SocketClosed
}

// errNoListener is the error of a queued send that finds no connection as it begins.
const errNoListener wire.LayerError = "no connection to send on"

func (a *whatsAppAdapter) Sender(*clock.Watches) wire.Client {
	start := wire.EachStep(func(ctx context.Context, w wire.World, step wire.Step) error {
		if a.Shape.Media {
			return w.Retry(ctx, whatsAppMedia, whatsAppReconnects.Sending(w, whatsAppDeadlineMs))
		}
		begins := step.Number == 1
		return w.Retry(ctx, whatsAppReconnects, func(context.Context) error {
			reply, _, _ := w.Send(whatsAppDeadlineMs)
			if begins && reply.Kind == fault.Refused {
				return errNoListener
			}
			begins = false
			return reply.Result()
		})
	})
	return wire.Client{Check: discord.CheckResponse, Start: start, Policy: whatsAppPolicy}
}

func (a *whatsAppAdapter) Reply(watches *clock.Watches) (*outer.Reply, error) {
	reply := a.reply(a.Sender(watches), whatsAppLimit, map[wire.Operation]string{wire.Message: "sendMessage", wire.Media: "sendMessage"})
	if !a.Shape.Media {
		reply.Queue, reply.Judge = a.Target.Queue(), judgeWhatsApp
	}
	return reply, nil
}

func judgeWhatsApp(err error, _ int) outer.Proof {
	if errors.Is(err, errNoListener) {
		return outer.Unsent
	}
	return outer.NoProof
}
