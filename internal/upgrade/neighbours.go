package upgrade

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// A row holds for a setting alone. These are the cases, found by migrating
// random configs with real releases, in which a setting beside it matters.

// isOverruled reports whether a false beside a true setting decides what OpenClaw writes for both.
func (m Migration) isOverruled(s Setting) bool {
	if !s.value.IsTrue() || len(s.Path) < 2 {
		return false
	}
	parent := s.Path[:len(s.Path)-1]
	isOff := func(key string) bool {
		value := m.at(parent).Get(key)
		return value.Kind() == syntax.Bool && !value.IsTrue()
	}
	switch s.target[len(s.target)-1] {
	case "spawnSessions":
		return isOff("spawnAcpSessions") || isOff("spawnSubagentSessions")
	case "captureContent":
		return isOff("enabled")
	}
	return false
}

// isEntangled reports whether OpenClaw would weigh a channel's setting against others, which we do not.
func (m Migration) isEntangled(s Setting) bool {
	const channel = 2 // channels.ID
	if len(s.Path) <= channel || s.Path[0] != "channels" {
		return false
	}
	if slices.Contains(s.Path, "ackReaction") {
		return true
	}
	settings := m.at(s.Path[:channel])
	accounts := settings.Get("accounts").Members()
	if slices.Contains(s.target, "transport") {
		return len(accounts) > 0
	}
	// An account's streaming replaces the channel's whole, where the old keys were inherited one by one.
	streams := func(n *syntax.Node) bool {
		return slices.ContainsFunc([]string{"streaming", "chunkMode", "blockStreaming", "blockStreamingCoalesce"}, func(key string) bool { return n.Get(key) != nil })
	}
	return slices.Contains(s.target, "streaming") && streams(settings) &&
		slices.ContainsFunc(accounts, func(account syntax.Member) bool { return streams(account.Value) })
}
