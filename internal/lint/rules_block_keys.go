package lint

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// These rules are about what a retry block's JSON Schema refuses. Outside a block, their findings come from the release's table.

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

// repairBlockType returns the help and the fix for a block that is no object.
func (p *pass) repairBlockType(f fault) (string, *Fix) {
	attempts := func(count string) *Fix {
		return rewrite(f.Value, edit.Object(f.Member.KeySpan, edit.Entry{Key: config.Attempts, Value: count}), true)
	}
	switch text := f.Value.Text(); {
	case text == "false" || text == "0":
		return "to ask for no retry, write retry: { attempts: 1 }", attempts("1")
	case text == "true" || text == "null":
		return "retries are on by default, so the key can go", removal(f.Member, !p.IsSole(f.Member))
	case js.IsDigits(text) && len(text) <= 3:
		return "write retry: { attempts: " + text + " }", attempts(text)
	}
	return "write it as retry: { attempts: 3 }", nil
}

// repairNumber returns the help and the fix for a setting of a block that is no number, or not a whole one.
func (p *pass) repairNumber(f fault) (string, *Fix) {
	text := strings.TrimSpace(f.Value.AsString())
	isDelay := strings.HasSuffix(f.Key(), "Ms")
	ms, notDuration := human.ParseMs(text)
	percent, isPercent := strings.CutSuffix(text, "%")
	switch {
	case strings.Contains(text, "${"):
		return "a placeholder stays a string even when its variable is set: write the number", nil
	case js.IsDecimal(text) && safetext.Setting(text) == text:
		plain := human.Number(js.ParseFloat(text))
		if f.Key() != config.Jitter && isAmbiguous(text) {
			return "write it as a number with no quotes or separator: " + plain + " or " + strings.ReplaceAll(text, ".", ""),
				rewrite(f.Value, plain, true)
		}
		return "remove the quotes", rewrite(f.Value, plain, false)
	case isDelay && notDuration == nil:
		plain := strconv.FormatInt(ms, 10)
		return "write the milliseconds as a number: " + plain, rewrite(f.Value, plain, isAmbiguous(text))
	case f.Key() == config.Jitter && isPercent && js.IsDecimal(strings.TrimSpace(percent)):
		share := shareOf(js.ParseFloat(percent))
		return "write a share: " + share, rewrite(f.Value, share, false)
	case f.Key() == config.Jitter && f.Value.Text() == "false":
		return "write 0 for no jitter", rewrite(f.Value, "0", false)
	case f.Value.Kind() == syntax.Null:
		return "leave the key out to get the default", removal(f.Member, !p.IsSole(f.Member))
	case f.Value.Kind() == syntax.Number && isDelay:
		return "delays are whole milliseconds: half a second is 500", nil
	}
	return "write " + f.Allowed, nil
}

// isAmbiguous reports whether a quantity has a second reading: the point of
// 30.000 may separate thousands, and 500m may be 500ms cut short.
func isAmbiguous(quantity string) bool {
	const usualMinutes = 60
	unit := strings.TrimLeft(quantity, "+-0123456789.")
	number := strings.TrimLeft(strings.TrimSuffix(quantity, unit), "+-")
	whole, fraction, _ := strings.Cut(number, ".")
	mayGroup := len(fraction) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0'
	return mayGroup || strings.EqualFold(strings.TrimSpace(unit), "m") && js.ParseFloat(number) > usualMinutes
}

// shareOf divides by way of decimal text, so that 7% is 0.07 and not 0.07000000000000001.
func shareOf(percent float64) string {
	return human.Number(js.ParseFloat(human.Number(percent) + "e-2"))
}

// repairRange returns the help and the fix for a number of a block that is out of range.
func repairRange(f fault) (string, *Fix) {
	switch n, _ := f.Value.AsNumber(); {
	case f.Key() == config.Jitter && n > 1 && n <= 100:
		evident := n == math.Trunc(n) && n >= 5 && n <= 50
		return "jitter is a share of the wait: for " + human.Number(n) + "% write " + shareOf(n), rewrite(f.Value, shareOf(n), !evident)
	case f.Key() == config.Jitter:
		return "jitter is a share of the wait: 0.1 is 10%", nil
	case f.Key() == config.Attempts && n == 0:
		return "the first try counts, so no retry is attempts: 1", rewrite(f.Value, "1", true)
	}
	return "no value means \"unlimited\": write a real figure, or leave the key out to get the default", nil
}
