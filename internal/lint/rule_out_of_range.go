package lint

import (
	"math"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/schema"
)

var ruleOutOfRange = Rule{
	Name:     string(schema.OutOfRange),
	Severity: Error,
	What: "A value outside its range, `NaN` or `Infinity`. In a retry block, `attempts` is from 1, delays from 0, " +
		"and `jitter` from 0 to 1.",
	Why:     "OpenClaw does not start. Most often `jitter` was written as a percentage.",
	Example: "{ channels: { discord: { retry: { jitter: 10 } } } }",
	Repair:  "Write a value in range. `--fix` turns a whole percentage from 5 to 50 into a share; other guesses are unsafe.",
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
