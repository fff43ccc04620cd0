package human

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
)

// ParseCount reads a whole number, in decimal even after a leading zero. Commas or
// underscores may set off its thousands, and 0x, 0o or 0b name another base.
func ParseCount(text string, least, most uint64) (uint64, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "+")
	base := 10
	if len(text) > 2 && slices.Contains([]string{"0x", "0o", "0b"}, strings.ToLower(text[:2])) {
		base = 0
	}
	n, err := strconv.ParseUint(withoutThousands(text), base, 64)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("write a whole number from %d to %s", least, Thousands(most))
	}
	return n, nil
}

// withoutThousands leaves text as it is, unless every separator has three digits after it.
func withoutThousands(text string) string {
	groups := strings.Split(strings.ReplaceAll(text, "_", ","), ",")
	isRagged := func(group string) bool { return len(group) != 3 || !js.IsDigits(group) }
	if !js.IsDigits(groups[0]) || groups[0][0] == '0' || len(groups[0]) > 3 || slices.ContainsFunc(groups[1:], isRagged) {
		return text
	}
	return strings.Join(groups, "")
}

// Thousands writes n with commas.
func Thousands(n uint64) string {
	if n < 1000 {
		return strconv.FormatUint(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

// ParseDelay is [ParseMs], and also reads bare milliseconds with their thousands set off.
// Before a unit a comma could be a decimal one, so there it is refused.
func ParseDelay(text string) (int64, error) {
	return ParseMs(withoutThousands(strings.TrimSpace(text)))
}

// ParseShare reads a number from 0 to 1.
func ParseShare(text string) (share float64, ok bool) {
	text = strings.TrimSpace(text)
	share, err := strconv.ParseFloat(text, 64)
	return share, err == nil && share >= 0 && share <= 1 && !strings.ContainsAny(text, "xX_")
}
