package lint

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// The lengths of the paths channels.ID and channels.ID.accounts.NAME.
const channelDepth, accountDepth = 2, 4

func isChannelOrAccount(path []string) bool {
	return (len(path) == channelDepth || len(path) == accountDepth && path[2] == "accounts") && path[0] == "channels"
}

// holdsBlock reports whether a path leads to Telegram or Discord, or to one of their accounts.
func holdsBlock(path []string) bool {
	return isChannelOrAccount(path) && channel.ID(path[1]).HasBlock()
}

// isBlock reports whether a path leads to a retry block in a place that OpenClaw reads.
func isBlock(path []string) bool {
	return len(path) > 0 && path[len(path)-1] == config.BlockKey && holdsBlock(path[:len(path)-1])
}

// isInBlock reports whether a path leads to a retry block, or into one.
func isInBlock(path []string) bool {
	return isBlock(path[:min(len(path), channelDepth+1)]) || isBlock(path[:min(len(path), accountDepth+1)])
}

func isRetryLike(key string) bool {
	return strings.EqualFold(key, config.BlockKey) || slices.Contains([]string{"retries", "maxRetries", "retryPolicy", "retryStrategy"}, key)
}

// isOnOtherChannel reports whether a path leads to a retry-like key of a channel that has no block, or of one of its accounts.
func isOnOtherChannel(path []string) bool {
	holder := path[:len(path)-1]
	return isRetryLike(path[len(path)-1]) && isChannelOrAccount(holder) && keys.IsChannelID(path[1]) && !holdsBlock(holder)
}

// otherChannels calls f for each key of which [isOnOtherChannel] is true.
func (p *pass) otherChannels(f func(path []string, m *syntax.Member)) {
	for _, pattern := range []string{"channels.*.*", "channels.*.accounts.*.*"} {
		wholeschema.Visit(p.Root, pattern, func(path []string, m *syntax.Member) {
			if isOnOtherChannel(path) {
				f(slices.Clone(path), m)
			}
		})
	}
}

// whereItBelongs says where a channel's retries can be set on the target.
func (p *pass) whereItBelongs() string {
	if p.retired() {
		return "no channel takes a retry block on " + p.target.Name()
	}
	return "only channels.telegram and channels.discord, and their accounts, take a retry block"
}
