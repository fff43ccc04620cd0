package lint

import (
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/schema"
)

var ruleWrongType = Rule{
	Name:     string(schema.WrongType),
	Severity: Error,
	What:     "A value of the wrong type, such as a quoted number, or a fraction for a delay or a count.",
	Why:      "OpenClaw converts nothing. `\"3\"` and `\"2s\"` are refused, and so is `\"${N}\"`, which stays a string even when N is set.",
	Example:  `{ channels: { telegram: { retry: { attempts: "3", maxDelayMs: "20s" } } } }`,
	Repair:   "Write plain numbers, with delays in milliseconds. `--fix` converts quoted numbers, durations and percentages.",
}

// repairBlockType returns the help and the fix for a block that is no object.
func (p *pass) repairBlockType(f fault) (string, *Fix) {
	attempts := func(count string) *Fix {
		return rewrite(f.Value, "{ "+edit.Format(f.Member.KeySpan, "", edit.Entry{Key: config.Attempts, Value: count})+" }", true)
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
