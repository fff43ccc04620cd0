// Package js reproduces the JavaScript and Node behaviour that shapes OpenClaw's results.
package js

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	// MaxSafeInteger is the largest whole number that a float64 counts up to exactly.
	MaxSafeInteger = 1<<53 - 1
	// MaxTimerMs is the longest delay that setTimeout honours. A longer one fires at once.
	MaxTimerMs = 1<<31 - 1
)

var leadingNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)`)
})

// ParseFloat returns the number that s starts with ("120s" is 120), or NaN.
func ParseFloat(s string) float64 {
	if s == "" {
		return math.NaN()
	}
	if !IsDecimal(s) {
		if s = leadingNumber().FindString(strings.TrimSpace(s)); s == "" {
			return math.NaN()
		}
	}
	// Out of range, the result is ±Inf, as in JavaScript.
	n, _ := strconv.ParseFloat(s, 64)
	return n
}

// IsDigits reports whether s matches /^\d+$/.
func IsDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// IsDecimal reports whether s matches /^\d+(\.\d+)?$/.
func IsDecimal(s string) bool {
	whole, fraction, hasPoint := strings.Cut(s, ".")
	return IsDigits(whole) && (!hasPoint || IsDigits(fraction))
}

// IsFinite reports whether n is neither NaN nor infinite.
func IsFinite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }
