package lint

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// The lengths of the paths channels.ID and channels.ID.accounts.NAME.
const channelDepth, accountDepth = 2, 4

func isChannelOrAccount(path []string) bool {
	return (len(path) == channelDepth || len(path) == accountDepth && path[2] == "accounts") && path[0] == "channels"
}

// holdsBlock reports whether a path leads to a channel that has a retry block, or to one of its accounts.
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
	var sections []string
	for _, chat := range channel.WithBlock() {
		sections = append(sections, "channels."+string(chat))
	}
	return "only " + human.List(sections) + ", and their accounts, take a retry block"
}

var timingWords = []string{
	"retry", "retries", "backoff", "timeout", "cooldown", "reconnect", "ratelimit", "failover", "fallbacks", "fallbackmodel",
}

// NamesTiming reports whether a key's name says that it is about retries, backoff or timeouts.
func NamesTiming(key string) bool {
	folded := suggest.Fold(key)
	return slices.ContainsFunc(timingWords, func(word string) bool { return strings.Contains(folded, word) })
}

// isTiming reports whether an unknown key is a retry, backoff or timeout setting. The keys of env are the names of variables.
func isTiming(path []string) bool {
	key := path[len(path)-1]
	return path[0] != "env" && !wholeschema.IsComment(key) && (NamesTiming(key) || isBesideBlock(path))
}

// lastToAccept returns the newest recorded release whose schema names the key at path, or "".
func lastToAccept(path []string) string {
	for _, table := range slices.Backward(keys.Recorded()) {
		if table.Prints(path...) {
			return table.Release
		}
	}
	return ""
}

// timingFinding starts a finding about a timing setting that the target lacks. Some are errors even without a table of the
// target's own: no release has ever had a plain retry key anywhere else, and the last two went with the retry block.
func timingFinding(f fault, rule string) Finding {
	found := findingOf(f)
	isEvident := isRetryLike(f.Key()) || isBesideBlock(f.Path) ||
		f.Key() == "runRetries" || f.Key() == config.TimeoutKey && holdsBlock(f.Path[:len(f.Path)-1])
	if isEvident && f.Doubt == wholeschema.OtherRelease || f.Kind == wholeschema.UnknownChannel {
		return found.under(rule, Error)
	}
	return found.under(rule, found.Severity)
}

// relateToRetries marks a finding whose fault is the value of a timing setting, or an unknown key that holds one.
func (p *pass) relateToRetries(found *Finding, f fault) {
	switch f.Kind {
	case wholeschema.WrongType, wholeschema.OutOfRange:
		found.aboutRetries = len(f.Path) == 0 || f.Path[0] == "channels" && (len(f.Path) == 1 || holdsBlock(f.Path))
		for i, key := range f.Path {
			// The name must be OpenClaw's, and not that of a user's account or variable.
			isNamed := func(s keys.Shape) bool { _, named := s.Named(key); return named }
			found.aboutRetries = found.aboutRetries || NamesTiming(key) && slices.ContainsFunc(p.table.At(f.Path[:i]...), isNamed)
		}
	case wholeschema.UnknownKey, wholeschema.UnknownChannel:
		found.aboutRetries = isTiming(f.Path)
		path, below := timingBelow(f.Value)
		if below == nil || f.Path[0] == "env" {
			return
		}
		found.aboutRetries = true
		if f.Kind == wholeschema.UnknownKey && found.Repair == "" {
			found.Text += ", and so no " + safetext.Path(slices.Concat(f.Path, path))
			found.Repair = p.whatExistsInstead(f.Path[0], below)
		}
	default:
	}
}

// timingBelow returns the first timing setting at any depth in n, or nil, and its path from n.
func timingBelow(n *syntax.Node) (path []string, found *syntax.Member) {
	for path, m := range wholeschema.Below(n) {
		if NamesTiming(m.Key) && !wholeschema.IsComment(m.Key) {
			return path, m
		}
	}
	return nil, nil
}
