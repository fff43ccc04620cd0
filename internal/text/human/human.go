// Package human writes and reads quantities the way people do.
package human

import (
	"math"
	"strconv"
	"strings"
)

// Number writes n in plain decimal, without needless digits.
func Number(n float64) string { return strconv.FormatFloat(n+0, 'f', -1, 64) }

// Exact writes a duration to the millisecond: "400 ms", "1.25 s".
func Exact(ms int64) string {
	if ms < 1000 {
		return strconv.FormatInt(ms, 10) + " ms"
	}
	return Number(float64(ms)/1000) + " s"
}

// Rough writes a duration to one decimal, in the unit that suits it.
func Rough(ms int64) string {
	tenths, unit := inRoughUnit(ms, math.Round)
	if unit == "" {
		return Exact(ms)
	}
	return Number(tenths/10) + " " + unit
}

// inRoughUnit counts tenths of the unit that suits ms. Below a second there is no unit, and it counts milliseconds.
func inRoughUnit(ms int64, round func(float64) float64) (tenths float64, unit string) {
	for _, unit := range []struct {
		name     string
		ms, from int64
	}{{"days", 86_400_000, 172_800_000}, {"h", 3_600_000, 7_200_000}, {"min", 60_000, 120_000}, {"s", 1000, 1000}} {
		if ms >= unit.from {
			return round(float64(ms) / float64(unit.ms/10)), unit.name
		}
	}
	return float64(ms), ""
}

// Range writes two durations exactly, or one if they are equal.
func Range(lowMs, highMs int64) string { return between(Exact(lowMs), Exact(highMs), "–") }

// between joins two durations with separator or, if each has the same one unit, as in "2–3 min".
func between(low, high, separator string) string {
	number, unit, _ := strings.Cut(low, " ")
	switch _, highUnit, _ := strings.Cut(high, " "); {
	case low == high:
		return low
	case unit == highUnit && !strings.Contains(unit, " "):
		return number + "–" + high
	}
	return low + separator + high
}

// Count writes n with its noun: "1 request", "2 requests".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List joins words as in a sentence: "a, b and c".
func List(words []string) string { return joined(words, " and ") }

// Few is [List] for up to most words. Of more it names the first, and counts the rest: "a and 4 other keys".
func Few(words []string, most int, other string) string {
	if len(words) > most {
		return words[0] + " and " + Count(len(words)-1, other)
	}
	return List(words)
}

// Either joins choices: "a, b or c".
func Either(words []string) string { return joined(words, " or ") }

func joined(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + conjunction + words[last]
	}
	return strings.Join(words, "")
}

// RoughlyEqual reports whether two times agree to a tenth of the unit that suits them.
func RoughlyEqual(a, b int64) bool {
	tenthsA, unitA := inRoughUnit(a, math.Floor)
	tenthsB, unitB := inRoughUnit(b, math.Floor)
	return tenthsA == tenthsB && unitA == unitB
}
