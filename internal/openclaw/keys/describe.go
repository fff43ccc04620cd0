package keys

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// MaxSafeInteger bounds nearly every whole number, and is not worth a mention until it is passed.
const MaxSafeInteger = 1<<53 - 1

// String says what s takes, as a sentence would: "a whole number from 1 to 65535".
func (s Shape) String() string {
	words := s.alternatives()
	const shown = 12
	if len(words) > shown {
		return strings.Join(words[:shown], ", ") + " or " + human.Count(len(words)-shown, "other")
	}
	if len(words) == 1 {
		return words[0]
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func (s Shape) alternatives() []string {
	var words []string
	seen := map[string]bool{}
	add := func(word string) {
		if !seen[word] {
			seen[word] = true
			words = append(words, word)
		}
	}
	for _, branch := range s.Branches() {
		for _, choice := range branch.Choices() {
			if text, isString := choice.(string); isString {
				add(strconv.Quote(safetext.Escape(text)))
			} else {
				add(strings.Replace(fmt.Sprint(choice), "<nil>", "null", 1))
			}
		}
		if branch.Kind() != Enum {
			add(branch.noun())
		}
	}
	return words
}

func (s Shape) noun() string {
	b := s.Bounds()
	switch s.Kind() {
	case Null:
		return "null"
	case Boolean:
		return "a boolean"
	case Integer:
		b.Min, b.Above = max(b.Min, math.Floor(b.Above)+1), math.Inf(-1)
		return "a whole number" + b.phrase()
	case Number:
		return "a number" + b.phrase()
	case String:
		if b.Min > 0 {
			return "a non-empty string"
		}
		return "a string"
	case Array:
		if b.phrase() != "" {
			return "an array with a length" + b.phrase()
		}
		return "an array"
	case Object:
		return "an object"
	default:
		return "anything"
	}
}

func (b Bounds) phrase() string {
	var text string
	add := func(word string, limit float64) {
		if js.IsFinite(limit) && math.Abs(limit) < MaxSafeInteger {
			text += " " + word + " " + human.Number(limit)
		}
	}
	add("from", b.Min)
	add("above", b.Above)
	add("up to", b.Max)
	add("below", b.Below)
	return text
}
