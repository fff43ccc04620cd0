//go:build dev

// Randomcases prints seeded random scripts and policies for the recorder to
// run through a real OpenClaw release. See docs/adding-a-release.md.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

type block struct {
	Attempts   *int     `json:"attempts,omitempty"`
	MinDelayMs *int     `json:"minDelayMs,omitempty"`
	MaxDelayMs *int     `json:"maxDelayMs,omitempty"`
	Jitter     *float64 `json:"jitter,omitempty"`
}

type channelConfig struct {
	Retry          *block     `json:"retry,omitempty"`
	TimeoutSeconds int        `json:"timeoutSeconds,omitempty"`
	Streaming      *streaming `json:"streaming,omitempty"`
}

type randomCase struct {
	ID        string                              `json:"id"`
	Channel   string                              `json:"channel"`
	Operation string                              `json:"operation"`
	Config    map[string]map[string]channelConfig `json:"config"`
	Script    string                              `json:"script"`
	Draw      float64                             `json:"draw"`
	Reply     *channel.Shape                      `json:"reply,omitempty"`
}

const (
	operations = "message message media reaction reaction poll sticker flow:media,message flow:message,message " +
		"flow:media,message,message flow:message,message,message"
	faults = "ok ok 429 429 429 400 403 408 500 502 503 503 504 ECONNRESET ECONNREFUSED ECONNREFUSED ENOTFOUND " +
		"EAI_AGAIN ETIMEDOUT socket-closed connect-timeout timeout fetch-failed " +
		"ENETUNREACH EHOSTUNREACH ENETDOWN EPIPE UND_ERR_CONNECT_TIMEOUT UND_ERR_SOCKET UND_ERR_HEADERS_TIMEOUT "
)

var channelFaults = map[string]string{
	"telegram": "421 421 parse-error parse-error 502:body=html 421:body=html 429:body=html 503:retry_after=4 ETIMEDOUT socket-closed",
	"discord":  "413 429 429 429:global=true 429:retry-after=2.5 429:retry-after=7 503:retry-after=9",
}

var tooLarge = regexp.MustCompile(`(^| )413`)

func main() {
	channel := flag.String("channel", "telegram", "telegram, discord, run for one model turn, or turns for several on any provider")
	count := flag.Int("n", 100, "how many cases")
	seed := flag.Uint64("seed", 1, "random seed")
	builtIn := flag.Bool("built-in", false, "leave the config empty, for releases that refuse the block")
	replies := flag.Bool("reply", false, "print whole replies, for the area delivery")
	shapes := flag.Bool("shapes", false, "print replies that are long, stream, have a file or go to a group; also on slack and whatsapp")
	flag.Parse()

	r := rand.New(rand.NewPCG(*seed, 0))
	out := json.NewEncoder(os.Stdout)
	for i := range *count {
		if id := fmt.Sprintf("%s-seed%d-%03d", *channel, *seed, i); *channel == "run" || *channel == "turns" {
			var c turnCase
			if *channel == "run" {
				c = randomTurn(r, id, !*builtIn)
			} else {
				c = randomConversation(r, id)
			}
			if err := out.Encode(c); err != nil {
				log.Fatal(err)
			}
			continue
		}
		var settings channelConfig
		if !*builtIn {
			settings = randomSettings(r, *channel)
		}
		c := randomCase{
			ID:        fmt.Sprintf("%s-seed%d-%03d", *channel, *seed, i),
			Channel:   *channel,
			Operation: pick(r, strings.Fields(operations)...),
			Config:    map[string]map[string]channelConfig{"channels": {*channel: settings}},
			Script:    randomScript(r, *channel),
			Draw:      pick(r, 0, 0.999, float64(r.IntN(1000))/1000, float64(r.IntN(1000))/1000),
		}
		if *shapes {
			asShapedReply(r, &c)
		} else if *replies {
			asReply(r, &c)
		}
		if strings.HasPrefix(c.Operation, "flow:media") {
			// After a 413 Discord's sender cuts the text afresh, so the count of requests depends on its length.
			c.Script = tooLarge.ReplaceAllString(c.Script, "${1}400")
		}
		if err := out.Encode(c); err != nil {
			log.Fatal(err)
		}
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomSettings(r *rand.Rand, channel string) channelConfig {
	settings := channelConfig{Retry: &block{
		Attempts:   pick(r, nil, new(1+r.IntN(9)), new(4+r.IntN(9))),
		MinDelayMs: pick(r, nil, new(0), new(r.IntN(5000)), new(r.IntN(2000))),
		MaxDelayMs: pick(r, nil, new(0), new(r.IntN(8000)), new(r.IntN(120000))),
		Jitter:     pick(r, nil, new(0.0), new(1.0), new(float64(r.IntN(1000))/1000)),
	}}
	if channel == "telegram" {
		settings.TimeoutSeconds = pick(r, 0, 0, 0, 0, 0, 5, 25, 120, 400)
	}
	return settings
}

func randomScript(r *rand.Rand, channel string) string {
	steps := make([]string, 2+r.IntN(7))
	for i := range steps {
		steps[i] = randomAnswer(r, channel)
		if r.IntN(3) == 0 {
			steps[i] += fmt.Sprintf("x%d", 2+r.IntN(6))
		}
	}
	return strings.Join(steps, " ")
}

func randomAnswer(r *rand.Rand, channel string) string {
	answer := pick(r, strings.Fields(faults+channelFaults[channel])...)
	if answer == "429" && r.IntN(4) > 0 {
		answer += fmt.Sprintf(":retry_after=%v", pick(r, float64(r.IntN(10)), float64(r.IntN(120)), float64(r.IntN(5000))/1000))
	}
	return answer
}
