// Package bearing says, for each key under agents, models, auth and the simulated channels, whether the
// simulator takes it into account. A result is only inferred while a key that it does not is in force.
package bearing

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Place is an object of the config, named as in classes.txt. A chat channel's is its name.
type Place string

// The places on the model side.
const (
	Agent    Place = "agent"    // agents.defaults, or one agent's entry
	Model    Place = "model"    // a model's entry in their `models`
	Provider Place = "provider" // an entry of models.providers
	Auth     Place = "auth"
)

//go:embed classes.txt
var classes string

// Unmodelled returns why the first key that is set in one of a place's objects makes a result doubtful, or "".
func Unmodelled(place Place, objects ...*syntax.Node) string {
	_, section, _ := strings.Cut(classes, "\n["+string(place)+"]")
	section, _, _ = strings.Cut(section, "\n[")
	for line := range strings.Lines(section) {
		rest, isUnmodelled := strings.CutPrefix(line, "unmodelled ")
		if !isUnmodelled {
			continue
		}
		keys, reason, _ := strings.Cut(strings.TrimSpace(rest), " -- ")
		for entry := range strings.FieldsSeq(keys) {
			key, values, _ := strings.Cut(entry, "=")
			if slices.ContainsFunc(objects, func(n *syntax.Node) bool { return holds(n.Get(strings.Split(key, ".")...), values) }) {
				return key + " is not simulated: " + reason
			}
		}
	}
	return ""
}

// holds reports whether n is set, to one of a list of values if that is not empty.
func holds(n *syntax.Node, values string) bool {
	if n == nil || values == "" {
		return n != nil
	}
	text := n.AsString()
	if n.Kind() == syntax.Bool {
		text = strconv.FormatBool(n.IsTrue())
	}
	return slices.Contains(strings.Split(values, ","), text)
}
