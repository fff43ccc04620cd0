package lint

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/schema"
)

var ruleUnknownKey = Rule{
	Name:     string(schema.UnknownKey),
	Severity: Error,
	What:     "A key that the release does not have. In a retry block, any but `attempts`, `minDelayMs`, `maxDelayMs` and `jitter`.",
	Why:      "OpenClaw does not start, and suggests nothing. A typo, an upgrade and other libraries' names are the usual causes.",
	Example:  "{ channels: { telegram: { retry: { maxRetries: 4, delayMs: 1500 } } } }",
	Repair: "`--fix` renames typos and synonyms, and adds one to `maxRetries`, as `attempts` counts the first try. " +
		"Removing a key that has no counterpart is unsafe.",
}

// Other libraries' names, as suggest.Fold writes them.
var (
	retryCounts = []string{"retries", "maxretries", "maxretry", "retrycount", "numretries", "retrylimit"}
	synonyms    = map[string][]string{
		config.Attempts: {"maxattempts", "tries", "maxtries", "retryattempts", "numattempts"},
		config.MinDelayMs: {
			"delayms", "backoffms", "initialdelayms", "basedelayms", "retrydelayms", "minbackoffms", "initialbackoffms", "intervalms",
			"initialms", "basems", "minms", "delay", "initialdelay", "basedelay", "retrydelay", "mintimeout",
		},
		config.MaxDelayMs: {"maxbackoffms", "maxretrydelayms", "maxintervalms", "maxwaitms", "capms", "maxms", "maxbackoff", "maxtimeout"},
		config.Jitter:     {"jitterfactor", "jitterratio", "jitterpercent", "randomizationfactor"},
	}
	withoutCounterpart = map[string][]string{
		"the wait always doubles, and that cannot be set": {
			"factor", "multiplier", "backoff", "backofffactor", "backoffmultiplier", "strategy", "exponential",
		},
		"retries are always on: attempts: 1 asks for none":               {"enabled", "enable", "disabled"},
		"which faults are retried cannot be set: see `retrylint policy`": {"retryon", "statuscodes", "retryablestatuscodes", "retryableerrors"},
	}
)

func keyFor(lists map[string][]string, folded string) string {
	for key, names := range lists {
		if slices.Contains(names, folded) {
			return key
		}
	}
	return ""
}

// repairBlockKey returns the help and the fix for an unknown key of a block, and adds the key that it will write to claimed.
func (p *pass) repairBlockKey(f fault, claimed map[string]bool) (string, *Fix) {
	meant, rename := counterpart(f.Member)
	folded := suggest.Fold(f.Key())
	switch {
	case isForeign(*f.Member):
		return "if this belongs outside the block, a } may be misplaced; otherwise remove it", nil
	case meant == "":
		return cmp.Or(keyFor(withoutCounterpart, folded), "remove it"), removal(f.Member, true)
	case p.index.Member(f.Parent, meant) != nil || claimed[meant]:
		return "it would be " + meant + ", which is set already: keep one of the two", removal(f.Member, true)
	}
	claimed[meant] = true
	if slices.Contains(retryCounts, folded) {
		return "did you mean " + meant + "? It counts the first try, so it is the number of retries plus one", rename
	}
	return "did you mean " + meant + "?", rename
}

// isForeign reports whether a block's member may be some other setting that
// ended up there, such as a token. No fix may delete those.
func isForeign(m syntax.Member) bool {
	meant, _ := counterpart(&m)
	return meant == "" && m.Value.Kind() >= syntax.String && keyFor(withoutCounterpart, suggest.Fold(m.Key)) == ""
}

// blockRemoval is [removal] for a whole block, or nil if it holds anything foreign.
func blockRemoval(m *syntax.Member, unsafe bool) *Fix {
	if slices.ContainsFunc(m.Value.Members(), isForeign) {
		return nil
	}
	return removal(m, unsafe)
}

// counterpart returns the real key that m stands for and, if it can be done, the fix that makes it so.
func counterpart(m *syntax.Member) (string, *Fix) {
	folded := suggest.Fold(m.Key)
	if slices.Contains(retryCounts, folded) {
		attempts, ok := attemptsFor(m.Value)
		if !ok {
			return config.Attempts, nil
		}
		return config.Attempts, fix("writes attempts: "+attempts, false, edit.Rename(m, config.Attempts), edit.Replace(m.Value.Span, attempts))
	}
	meant := keyFor(synonyms, folded)
	guessed := false
	if meant == "" {
		meant, _ = suggest.Closest(m.Key, config.Keys)
		guessed = suggest.IsTied(m.Key, config.Keys)
	}
	return meant, fix("renames it", guessed || unitInDoubt(folded, meant, m.Value), edit.Rename(m, meant))
}

// unitInDoubt reports whether a value under another name may be in another
// unit than the key meant: seconds, a percentage, or a time in the place of a count.
func unitInDoubt(folded, meant string, value *syntax.Node) bool {
	n, isNumber := value.AsNumber()
	if text := strings.TrimSpace(value.AsString()); js.IsDecimal(text) {
		n, isNumber = js.ParseFloat(text), true
	}
	inMs := strings.HasSuffix(folded, "ms")
	// Nobody means more attempts than this, or this many seconds.
	const mostAttempts, evidentMinMs, evidentMaxMs = 100, 200, 5000
	switch meant {
	case config.Attempts:
		return inMs || n > mostAttempts
	case config.MinDelayMs:
		return !inMs && isNumber && (n < evidentMinMs || strings.HasSuffix(folded, "s"))
	case config.MaxDelayMs:
		return !inMs && isNumber && (n < evidentMaxMs || strings.HasSuffix(folded, "s"))
	}
	return inMs || strings.Contains(folded, "percent")
}

// attemptsFor turns a count of retries into one of attempts.
func attemptsFor(retries *syntax.Node) (string, bool) {
	const plausible = 1e6
	n, ok := retries.AsNumber()
	return human.Number(n + 1), ok && n >= 0 && n < plausible && n == math.Trunc(n)
}
