//go:build dev

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

// ownFaults are all that the recorder can play on a channel with no retry block.
var ownFaults = map[channel.ID]string{
	channel.Slack:    "ENOTFOUND ENOTFOUND EAI_AGAIN ECONNREFUSED ECONNRESET 500 503 429 429:retry-after=3 429:retry-after=40",
	channel.WhatsApp: "ECONNREFUSED ECONNREFUSED ECONNREFUSED socket-closed socket-closed timeout 429 500",
}

// asShapedReply turns a case into a reply of a random shape, whose faults can come at any of its requests.
func asShapedReply(r *rand.Rand, c *randomCase) {
	id := channel.ID(c.Channel)
	c.ID, c.Operation = "shape-"+c.ID, channel.Reply
	c.Reply = &channel.Shape{Chunks: pick(r, 1, 1, 1, 2, 2, 3, 4)}
	successes := c.Reply.Chunks
	if id.HasBlock() {
		c.Reply.StreamsMs = pick[int64](r, 0, 0, 1000, 2000, 3000, 5000, 8000, 12_000, 22_000)
		c.Reply.Media, c.Reply.Group = r.IntN(5) == 0, r.IntN(5) == 0
		settings := c.Config["channels"][c.Channel]
		if mode := pick(r, "", "off", "progress", "partial", "partial", "partial", "block"); mode != "" {
			settings.Streaming = &streaming{mode}
		}
		c.Config["channels"][c.Channel] = settings
		if settings.Streaming != nil && (settings.Streaming.Mode == "partial" || settings.Streaming.Mode == "block") {
			successes += int(c.Reply.StreamsMs/1000) + 1
		}
	}
	var steps []string
	for range 1 + r.IntN(3) {
		switch n := r.IntN(successes + 1); {
		case n > 1 && r.IntN(3) == 0:
			steps = append(steps, fmt.Sprintf("ok@%ds", n))
		case n > 0 && n < successes:
			steps = append(steps, fmt.Sprintf("okx%d", n))
		}
		step := randomReplyStep(r, c.Channel)
		if !id.HasBlock() {
			step = pick(r, strings.Fields(ownFaults[id])...) + pick(r, "", "x2", "x3", "@4s", "@40s", "@5m")
		}
		if step == "restart" && len(steps) == 0 {
			step = "ENOTFOUNDx3 restart"
		}
		steps, successes = append(steps, step), 3
	}
	c.Script = strings.Join(steps, " ")
}
