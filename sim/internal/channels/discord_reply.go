package channels

import (
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

func (d discordAdapter) Reply(watches *clock.Watches) outer.Reply {
	queue, client := d.Target.Queue(), d.Sender(watches)
	start := func(w wire.World) outer.Bot { return outer.Bot{Send: client.Start(w)} }
	return outer.Reply{Queue: queue, Client: client, Start: start, Rule: discordRule{queue}}
}

// discordRule is how the queue reads Discord's errors.
type discordRule struct{ *release.Queue }

func (discordRule) IsUnsent(err error) bool { return outer.NeverConnected(err) }

func (r discordRule) Overlooks(f wire.Failure, send int) bool {
	if f.Kind == fault.Timeout {
		return send >= r.DiscordTimeoutFrom
	}
	return f.Kind == fault.FetchFailed || f.Status != 0 && f.Status != http.StatusForbidden
}

func (discordRule) IsPermanent(wire.Failure) bool { return false }
