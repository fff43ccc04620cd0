package config

import (
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
)

// The block's name and its keys.
const (
	BlockKey   = "retry"
	Attempts   = "attempts"
	MinDelayMs = "minDelayMs"
	MaxDelayMs = "maxDelayMs"
	Jitter     = "jitter"
)

// TimeoutKey is the key of Telegram's deadline, which stands beside the block.
const TimeoutKey = "timeoutSeconds"

// Keys lists the block's keys in their usual order.
var Keys = []string{Attempts, MinDelayMs, MaxDelayMs, Jitter}

// Setting returns one of p's values by its key.
func Setting(p retry.Policy, key string) float64 {
	switch key {
	case Attempts:
		return float64(p.Attempts)
	case MinDelayMs:
		return p.MinDelayMs
	case MaxDelayMs:
		return p.MaxDelayMs
	}
	return p.Jitter
}

// WithSetting returns p with one value changed.
func WithSetting(p retry.Policy, key string, value float64) retry.Policy {
	switch key {
	case Attempts:
		p.Attempts = int(max(1, min(math.Round(value), js.MaxSafeInteger)))
	case MinDelayMs:
		p.MinDelayMs = value
	case MaxDelayMs:
		p.MaxDelayMs = value
	default:
		p.Jitter = value
	}
	return p
}

// Block is a retry block in one of the places that OpenClaw reads.
type Block struct {
	*syntax.Member
	Channel channel.ID
	// Account is the account that holds the block, or nil for the channel's own.
	Account *syntax.Member
}

// Path returns the keys that lead to the block, and then more.
func (b Block) Path(more ...string) []string {
	path := []string{"channels", string(b.Channel)}
	if b.Account != nil {
		path = append(path, "accounts", b.Account.Key)
	}
	return append(append(path, BlockKey), more...)
}

// Written returns the block's values before clamping, with defaults for the keys that it lacks.
func (b Block) Written() retry.Policy {
	p := b.Channel.DefaultPolicy()
	for _, key := range Keys {
		if value, ok := b.Entry(key).AsNumber(); ok && js.IsFinite(value) {
			p = WithSetting(p, key, value)
		}
	}
	return p
}

// Entry returns the value of one key, or nil. The block itself may be absent.
func (b Block) Entry(key string) *syntax.Node {
	if b.Member == nil {
		return nil
	}
	return b.Value.Get(key)
}

// Blocks returns every block, each channel's before those of its accounts.
func (c *Config) Blocks() []Block {
	var blocks []Block
	for _, chat := range channel.WithBlock() {
		section := c.Root.Get("channels", string(chat))
		if m := section.Member(BlockKey); m != nil {
			blocks = append(blocks, Block{Member: m, Channel: chat})
		}
		accounts := section.Get("accounts").Members()
		for i := range accounts {
			if m := accounts[i].Value.Member(BlockKey); m != nil {
				blocks = append(blocks, Block{Member: m, Channel: chat, Account: &accounts[i]})
			}
		}
	}
	return blocks
}

// FormatBlock writes p as a member of a channel, in JSON5.
func FormatBlock(p retry.Policy) string {
	return BlockKey + ": { " + strings.Join(pairs(p, ": "), ", ") + " }"
}

// Describe words each of p's values, as in "attempts 5".
func Describe(p retry.Policy) []string { return pairs(p, " ") }

func pairs(p retry.Policy, separator string) (texts []string) {
	for _, key := range Keys {
		texts = append(texts, key+separator+human.Number(Setting(p, key)))
	}
	return texts
}

// Tuning describes the block's values that are not the defaults.
func (b Block) Tuning() []string {
	defaults := Describe(b.Channel.DefaultPolicy())
	return slices.DeleteFunc(Describe(b.Written()), func(setting string) bool { return slices.Contains(defaults, setting) })
}
