// Package item has the one type for whatever is told to a user beside a result:
// a finding, a notice, a caveat, a cause or a piece of advice.
package item

import (
	"encoding/json"
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Kind is the question that an item answers.
type Kind string

// The kinds.
const (
	Start     Kind = "start"     // will the gateway start, and do what its config says?
	Incident  Kind = "incident"  // what has failed?
	Risk      Kind = "risk"      // what would fail, and what would help?
	Upgrade   Kind = "upgrade"   // what would a newer release refuse or change?
	Uncovered Kind = "uncovered" // what could not be seen or simulated?
)

// Severity is how much an item matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it is certain to fail, or is failing now
	Warning Severity = "warning" // it does not do what was evidently meant, or is in doubt
	Note    Severity = "note"    // worth knowing
)

// Rank is 0 for an error, and higher for what matters less.
func (s Severity) Rank() int { return slices.Index([]Severity{Error, Warning, Note}, s) }

// Topic names what an item is about, so that code need not read its text: a lint rule, a cause or a kind of notice.
// Each package that makes items declares its own.
type Topic string

// Item is one thing to tell the user. Its texts are safe to print.
type Item struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Topic    Topic    `json:"-"`
	// Text says what is so, and Repair what to do about it. Each is a phrase with no full stop.
	Text   string `json:"text"`
	Repair string `json:"repair,omitempty"`
	// Command applies the repair, or shows more.
	Command  string           `json:"command,omitempty"`
	Evidence release.Evidence `json:"evidence,omitempty"`
	// File and Line say where in a config or a log it comes from.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// List is items in the order in which they are told, each once. In JSON it is a list of their texts.
type List []Item

// Add appends those of items that l does not have.
func (l *List) Add(items ...Item) {
	for _, it := range items {
		if !slices.Contains(*l, it) {
			*l = append(*l, it)
		}
	}
}

// Has reports whether an item is about topic.
func (l List) Has(topic Topic) bool {
	return slices.ContainsFunc(l, func(it Item) bool { return it.Topic == topic })
}

// Texts returns the text of each item.
func (l List) Texts() []string {
	texts := make([]string, len(l))
	for i, it := range l {
		texts[i] = it.Text
	}
	return texts
}

// MarshalJSON writes the texts.
func (l List) MarshalJSON() ([]byte, error) { return json.Marshal(l.Texts()) }
