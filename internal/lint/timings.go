package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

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
	return path[0] != "env" && (NamesTiming(path[len(path)-1]) || isBesideBlock(path))
}

// lastToAccept returns the newest recorded release that has the key at path, or "".
func lastToAccept(path []string) string {
	for _, table := range slices.Backward(keys.Recorded()) {
		lacksChannel := len(path) > 1 && path[0] == "channels" && keys.IsChannelID(path[1]) && !table.HasChannel(path[1])
		if !lacksChannel && len(table.At(path...)) > 0 {
			return table.Release
		}
	}
	return ""
}

// timingSeverity is [severityOf], but for the settings that need no table of the target's own:
// no release has ever had a plain retry key anywhere else, and the last two went with the retry block.
func timingSeverity(f fault) Severity {
	isEvident := isRetryLike(f.Key()) || isBesideBlock(f.Path) ||
		f.Key() == "runRetries" || f.Key() == config.TimeoutKey && holdsBlock(f.Path[:len(f.Path)-1])
	if isEvident && f.Doubt == wholeschema.OtherRelease {
		return Error
	}
	return severityOf(f)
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
		below := timingBelow(f.Value)
		if below == nil || f.Path[0] == "env" {
			return
		}
		found.aboutRetries = true
		if f.Kind == wholeschema.UnknownKey {
			name := "its " + safetext.Key(below.Key)
			if f.Value.Member(below.Key) == below {
				name = safetext.Path(append(slices.Clip(f.Path), below.Key))
			}
			found.Text += ", so " + name + " is no setting"
			found.Repair = cmp.Or(found.Repair, p.whatExistsInstead(f.Path[0], below))
		}
	default:
	}
}

// timingBelow returns the first timing setting at any depth in n, or nil.
func timingBelow(n *syntax.Node) *syntax.Member {
	for _, item := range n.Items() {
		if found := timingBelow(item); found != nil {
			return found
		}
	}
	for i, m := range n.Members() {
		if NamesTiming(m.Key) {
			return &n.Members()[i]
		}
		if found := timingBelow(m.Value); found != nil {
			return found
		}
	}
	return nil
}
