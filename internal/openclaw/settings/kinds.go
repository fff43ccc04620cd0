package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// Kind is how a setting's value is typed and stepped through.
type Kind struct {
	Form Form
	// Name stands for the value in a flag's help, and Hint says how to write it.
	Name, Hint string
	Choices    []string
	// Parse returns a typed value in its plain form, in which a delay is milliseconds.
	Parse func(text string) (string, error)
	// Step returns the next value up or down. It is nil for a kind that can only be typed.
	Step func(value string, by int) string
}

// Form is the sort of value that a kind holds.
type Form int

// The forms.
const (
	Word   Form = iota
	Number      // a count or a share
	Delay       // milliseconds
	Switch      // "true" or "false"; its flag takes no value
	Models      // names of models; its flag can be repeated
)

func count(least, most uint64) Kind {
	return Kind{
		Form: Number, Name: "n",
		Parse: func(text string) (string, error) {
			n, err := human.ParseCount(text, least, most)
			return strconv.FormatUint(n, 10), err
		},
		Step: stepNumber(func(n float64, by int) float64 { return max(float64(least), min(float64(most), n+float64(by))) }),
	}
}

func delay(mostMs int64) Kind {
	return Kind{
		Form: Delay, Name: "delay", Hint: "ms, or 2s",
		Parse: func(text string) (string, error) {
			ms, err := human.ParseDelay(text)
			if ms > mostMs {
				return "", fmt.Errorf("it is at most %d ms", mostMs)
			}
			return strconv.FormatInt(ms, 10), err
		},
		Step: stepNumber(ladder(0, 100, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 4000, 5000, 7500,
			10_000, 15_000, 20_000, 30_000, 45_000, 60_000, 90_000, 120_000, 300_000, 600_000)),
	}
}

var times = Kind{
	Name: "times", Hint: "as in 0,1m,12m",
	Parse: func(text string) (string, error) {
		_, err := parseTimes(text)
		return strings.ReplaceAll(text, " ", ""), err
	},
	Step: func(value string, by int) string {
		return Cycle([]string{"0", "0,1m", "0,1m,12m", "0,1m,12m,1h,6h"}, value, by)
	},
}

func parseTimes(text string) (times []int64, err error) {
	for part := range strings.SplitSeq(text, ",") {
		ms, err := human.ParseDelay(strings.TrimSpace(part))
		if err != nil {
			return nil, err
		}
		times = append(times, ms)
	}
	return times, nil
}

var share = Kind{
	Form: Number, Name: "share", Hint: "0 to 1",
	Parse: func(text string) (string, error) {
		n, ok := human.ParseShare(text)
		if !ok {
			return "", errors.New("write a share from 0 to 1: 0.1 is 10%")
		}
		return human.Number(n), nil
	},
	Step: stepNumber(func(n float64, by int) float64 { return max(0, min(1, (math.Round(n*20)+float64(by))/20)) }),
}

func choice(name string, choices ...string) Kind {
	return Kind{
		Name: name, Hint: strings.Join(choices, ", "), Choices: choices,
		Parse: func(text string) (string, error) {
			if word := strings.ToLower(strings.TrimSpace(text)); slices.Contains(choices, word) {
				return word, nil
			}
			return "", errors.New(suggest.Advice(text, choices))
		},
		Step: func(value string, by int) string { return Cycle(choices, value, by) },
	}
}

var toggle = Kind{
	Form: Switch, Hint: "true or false", Choices: []string{"false", "true"},
	Parse: func(text string) (string, error) {
		on, err := strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return "", errors.New("write true or false")
		}
		return strconv.FormatBool(on), nil
	},
	Step: func(value string, _ int) string { return strconv.FormatBool(value != "true") },
}

// anyText leaves a value to be judged as the config is read.
func anyText(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("it needs a value")
	}
	return text, nil
}

var models = Kind{Form: Models, Name: "provider/model", Parse: anyText}

var capSeconds = Kind{
	Form: Number, Name: "seconds", Hint: "seconds, or off", Parse: anyText,
	Step: func(value string, by int) string {
		seconds := js.ParseFloat(value)
		if math.IsNaN(seconds) {
			seconds = math.Inf(1)
		}
		if next := ladder(1, 5, 10, 30, 60, 120, 300, 600, math.Inf(1))(seconds, by); js.IsFinite(next) {
			return human.Number(next)
		}
		return "off"
	},
}

func stepNumber(next func(n float64, by int) float64) func(string, int) string {
	return func(value string, by int) string {
		n, _ := strconv.ParseFloat(value, 64)
		return human.Number(next(n, by))
	}
}

// ladder returns a function that gives the next rung up or down from a value, or the value if there is none.
func ladder(rungs ...float64) func(value float64, by int) float64 {
	return func(value float64, by int) float64 {
		i, onRung := slices.BinarySearch(rungs, value)
		if by < 0 || onRung {
			i += by
		}
		if i < 0 || i >= len(rungs) {
			return value
		}
		return rungs[i]
	}
}

// Cycle returns the choice that is by places from the current one, wrapping round.
func Cycle[T comparable](choices []T, current T, by int) T {
	if len(choices) == 0 {
		return current
	}
	return choices[(max(0, slices.Index(choices, current))+by+len(choices))%len(choices)]
}

// RoundDelays returns the delays that a person would write, in the decades up to that of upToMs.
func RoundDelays(upToMs float64) (delays []float64) {
	for decade := 100.0; decade <= upToMs; decade *= 10 {
		for _, step := range []float64{1, 1.5, 2, 3, 4, 5, 6, 8} {
			delays = append(delays, decade*step)
		}
	}
	return delays
}

func delayTries() (tries []string) {
	delays := append(RoundDelays(10_000_000), 90_000, 120_000, 180_000, 900_000, 1_800_000, 3_600_000)
	slices.Sort(delays)
	for _, ms := range delays {
		tries = append(tries, human.Number(ms))
	}
	return tries
}
