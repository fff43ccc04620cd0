package human

import (
	"math"
	"strconv"
	"strings"
)

// Spoken writes a duration as it is said aloud: "1.25 s", or from two minutes on "12 min 50 s".
func Spoken(ms int64) string { return spoken(ms, math.Round) }

const spokenFromMs = 120_000

// SpokenRange writes two durations, rounded outwards, or one if they are equal.
func SpokenRange(lowMs, highMs int64) string {
	switch {
	case lowMs == highMs:
		return Spoken(lowMs)
	case highMs < spokenFromMs:
		return Range(lowMs, highMs)
	}
	return between(spoken(lowMs, math.Floor), spoken(highMs, math.Ceil), " to ")
}

func spoken(ms int64, round func(float64) float64) string {
	if ms < spokenFromMs {
		return Exact(ms)
	}
	seconds := int64(round(float64(ms) / 1000))
	var parts []string
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"h", 3600}, {"min", 60}, {"s", 1}} {
		if seconds >= unit.seconds {
			parts = append(parts, strconv.FormatInt(seconds/unit.seconds, 10)+" "+unit.name)
		}
		seconds %= unit.seconds
	}
	return strings.Join(parts, " ")
}

// BriefAtMost is [Spoken] with no more than one decimal, for a figure that must not be rounded up.
func BriefAtMost(ms int64) string { return spoken(inTenths(ms, math.Floor), math.Floor) }

// BriefAtLeast is the same for a figure that must not be rounded down.
func BriefAtLeast(ms int64) string { return spoken(inTenths(ms, math.Ceil), math.Ceil) }

// BriefRange is [SpokenRange] for a table.
func BriefRange(lowMs, highMs int64) string {
	return SpokenRange(inTenths(lowMs, math.Floor), inTenths(highMs, math.Ceil))
}

func inTenths(ms int64, round func(float64) float64) int64 {
	if ms < 1000 {
		return ms
	}
	return int64(round(float64(ms)/100)) * 100
}
