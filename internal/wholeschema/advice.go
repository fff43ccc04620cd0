package wholeschema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// Advice is what the author of a finding most likely meant. The fields after Help are set only where the guess is good enough for a fix.
type Advice struct {
	// Help is safe to print, and empty if there is nothing to add to the message.
	Help string
	// Key is the name to give an unknown key, and Place the path to move it to.
	Key   string
	Place []string
	// Value is the text to write in the place of a value.
	Value string
}

// Advise looks for what was meant. That costs far more than finding the fault, so ask only about what is shown.
func Advise(t *keys.Table, f Finding) Advice {
	switch {
	case f.Kind == UnsetVariable:
		return Advice{Help: "the gateway does not start unless it is set where that runs, or in .env"}
	case f.problem != "":
		return Advice{Help: f.Repair}
	case f.Kind == UnknownKey || f.Kind == UnknownChannel:
		return adviseKey(t, f)
	case f.Kind == MissingKey:
		return Advice{Help: "add it: it takes " + f.Want.String()}
	}
	return adviseValue(f)
}

func adviseValue(f Finding) Advice {
	text, quote := f.Value.AsString(), f.Value.Text()[:1]
	takes := func(kind syntax.Kind) bool {
		return slices.ContainsFunc(f.Want.Branches(), func(s keys.Shape) bool { return takesKind(s, kind) })
	}
	switch meant, misspelt := suggest.Closest(text, f.Want.Strings()); {
	case misspelt && f.Kind == BadChoice:
		return Advice{Help: `did you mean "` + safetext.Escape(meant) + `"?`, Value: quote + meant + quote}
	case strings.Contains(text, "$${") && f.Kind == BadChoice:
		return Advice{Help: "$${ is an escape, so this is plain text: a variable has one $"}
	case holdsPlaceholder(text) && f.Kind == BadChoice:
		return Advice{Help: "the variable is set here to something else"}
	case holdsPlaceholder(text):
		return Advice{Help: "a ${VARIABLE} always gives a string, so write the value itself"}
	case strings.Contains(text, "${") && strings.Contains(text, ":-"):
		return Advice{Help: "OpenClaw does not read ${VARIABLE:-default}, and takes it as it is written"}
	case takes(syntax.Bool) && (text == "true" || text == "false"),
		takes(syntax.Number) && text != "" && strings.Trim(text, "0123456789.") == "":
		return Advice{Help: "remove the quotes"}
	case f.Value.Kind() == syntax.Null && f.Member != nil:
		return Advice{Help: "null does not unset a key: remove the key instead"}
	}
	for _, branch := range f.Want.Branches() {
		if mode, _ := branch.Named("mode"); f.Member != nil && slices.Contains(mode.Strings(), text) {
			value := "{ " + edit.QuoteLike(f.Member.KeySpan, "mode") + ": " + quote + text + quote + " }"
			return Advice{Help: "write " + safetext.Escape(value), Value: value}
		}
		if branch.Kind() == keys.Array && f.Kind == WrongType && likeness(f.Value, branch.Items()) >= 0 {
			return Advice{Help: "put it in [ ]"}
		}
	}
	return Advice{}
}

// IsComment reports whether a key stands in for a comment, as people write them in plain JSON.
func IsComment(key string) bool {
	return strings.Contains(strings.ToLower(key), "comment") || strings.HasPrefix(key, "//")
}

// adviseKey prefers the same key in another place that suits its value to a similar key beside it.
func adviseKey(t *keys.Table, f Finding) Advice {
	meant := meantKey(t, f)
	meantShape, _ := f.Want.Named(meant)
	places, isEvident := placesFor(t, f, meant)
	switch {
	case meant == "" && IsComment(f.Key()):
		return Advice{Help: "OpenClaw takes no key as a comment, but the file is JSON5: write // before the text"}
	case len(places) > 0 && suggest.Fold(meant) != suggest.Fold(f.Key()):
		return adviseMove(places, isEvident)
	case meant != "":
		advice := Advice{Help: "did you mean " + safetext.Key(meant) + "?"}
		if f.Parent.Member(meant) == nil && likeness(f.Value, meantShape) >= 0 {
			advice.Key = meant
		}
		return advice
	case f.Kind == UnknownChannel:
		return Advice{Help: "OpenClaw refuses the config unless a plugin supplies this channel; if one does, name it in plugins.entries"}
	}
	if list := listFor(f); list != nil {
		return Advice{Help: "it looks like one of " + safetext.Path(list) + ", and belongs there"}
	}
	return Advice{}
}

func adviseMove(places [][]string, isEvident bool) Advice {
	var names []string
	for _, place := range places {
		names = append(names, safetext.Path(place))
	}
	advice := Advice{Help: "it belongs at " + human.Either(names)}
	if len(places[0]) == 1 {
		advice.Help = "it belongs at the top level"
	}
	if isEvident && len(places) == 1 && !slices.Contains(places[0], anyName) {
		advice.Place = places[0]
	}
	return advice
}

// meantKey returns the key beside an unknown one that was meant, or "". If a required key or a secret is missing,
// a longer or shorter name for it counts, as agentId does for id and token for botToken. Any other must be a slip.
func meantKey(t *keys.Table, f Finding) string {
	var missing []string
	for key := range f.Want.Keys() {
		isWanted := !key.Unprinted && (key.Required || t.MarksSensitive(key.Name)) && f.Parent.Member(key.Name) == nil
		if isWanted && (isKindOf(key.Name, f.Key()) || isKindOf(f.Key(), key.Name)) && likeness(f.Value, key.Shape) >= 0 {
			missing = append(missing, key.Name)
		}
	}
	if len(missing) == 1 {
		return missing[0]
	}
	meant, _ := suggest.Closest(f.Key(), f.Want.Names())
	return meant
}

// lastWord splits a name in camel case before its last word, which it gives in lower case. A single word has no head.
func lastWord(name string) (head, word string) {
	i := max(0, strings.LastIndexFunc(name, unicode.IsUpper))
	return name[:i], strings.ToLower(name[i:])
}

// isKindOf reports whether name is word with something before it, as imageModel is of model.
func isKindOf(name, word string) bool {
	head, last := lastWord(name)
	return head != "" && last == word
}

// anyName stands, in a suggested path, for a name that the user chooses.
const anyName = "NAME"

// Many sections have these keys, so that another has one shows nothing.
var commonKeys = []string{"description", "enabled", "id", "mode", "name", "path", "provider", "providers", "type", "url"}

// placesFor returns the few paths where an unknown key may belong, and whether its value bears that out. meant is from [meantKey].
func placesFor(t *keys.Table, f Finding, meant string) (places [][]string, isEvident bool) {
	suits := func(path ...string) int { return likeness(f.Value, t.At(path...)...) }
	if len(f.Path) == 1 { // an agent's settings are the ones most often written at the top
		switch asMeant := suits(meant); {
		case meant == "agents" && suits("agents", "defaults") > max(asMeant, -len(f.Value.Members())):
			return [][]string{{"agents", "defaults"}}, true
		case suits("agents", "defaults", f.Key()) > max(asMeant, -1) && !strings.HasPrefix(f.Key(), "timeout"):
			return [][]string{{"agents", "defaults", f.Key()}}, true
		}
	}
	best := -1
	for _, group := range nearPaths(f) {
		nearer := best
		for _, path := range group {
			if !t.Prints(path...) {
				continue
			}
			switch score := suits(path...); {
			case score <= nearer || score < best:
			case score == 0 && (slices.Contains(commonKeys, f.Key()) || len(path) < len(f.Path)-1):
			case score == best:
				places = append(places, path)
			default:
				places, best = [][]string{path}, score
			}
		}
	}
	return likeliest(places, f), best > 0
}

// nearPaths returns where else an unknown key could stand, the likelier groups first: in each object
// above it, in the objects beside it, and in their entries. streamMode could stand for streaming.mode.
func nearPaths(f Finding) (groups [][][]string) {
	parent, key := f.Path[:len(f.Path)-1], f.Key()
	for depth := len(parent) - 1; depth >= 0; depth-- {
		groups = append(groups, [][]string{append(slices.Clone(parent[:depth]), key)})
	}
	if f.Kind == UnknownChannel {
		return groups
	}
	var beside, inEntries [][]string
	head, word := lastWord(key)
	for _, name := range f.Want.Names() {
		beside = append(beside, slices.Concat(parent, []string{name, key}))
		inEntries = append(inEntries, slices.Concat(parent, []string{name, anyName, key}))
		if head != "" && strings.HasPrefix(name, head) {
			beside = append(beside, slices.Concat(parent, []string{name, word}))
		}
	}
	return append(groups, beside, inEntries)
}

// likeliest narrows down places that suit a value equally: to the plainest, as model before imageModel,
// and then to those in an object that the config has. If many are left, it returns none.
func likeliest(places [][]string, f Finding) [][]string {
	if len(places) < 2 {
		return places
	}
	section := func(place []string) string { return place[len(f.Path)-1] }
	plainest := slices.DeleteFunc(slices.Clone(places), func(place []string) bool {
		return slices.ContainsFunc(places, func(other []string) bool { return isKindOf(section(place), section(other)) })
	})
	written := slices.DeleteFunc(slices.Clone(plainest), func(place []string) bool { return f.Parent.Member(section(place)) == nil })
	const few = 3
	switch {
	case len(plainest) > few:
		return nil
	case len(written) > 0:
		return written
	}
	return plainest
}

// listFor returns the path of the list or map, such as agents.entries, whose entries look like an unknown key of a top-level section.
func listFor(f Finding) (list []string) {
	if len(f.Path) != 2 {
		return nil
	}
	best := 0
	for _, name := range f.Want.Names() {
		shape, _ := f.Want.Named(name)
		isForeign := func(m syntax.Member) bool { return slices.Contains(commonKeys, m.Key) || !shape.Items().Prints(m.Key) }
		if known := len(slices.DeleteFunc(slices.Clone(f.Value.Members()), isForeign)); known > best {
			list, best = []string{f.Path[0], name}, known
		}
	}
	return list
}

// likeness scores how well a value suits a place that takes any of the shapes. Each key or choice that the place names
// counts for it, and each other key, choice or type against it. So a plain string where a string belongs scores 0.
func likeness(n *syntax.Node, shapes ...keys.Shape) int {
	var scores []int
	for _, shape := range shapes {
		for _, branch := range shape.Branches() {
			if takesKind(branch, n.Kind()) {
				scores = append(scores, likenessOfKind(n, branch))
			}
		}
	}
	if len(scores) == 0 {
		return -max(1, len(n.Members()))
	}
	return slices.Max(scores)
}

func likenessOfKind(n *syntax.Node, s keys.Shape) (score int) {
	switch {
	case s.Kind() == keys.Any:
		return 0
	case s.Kind() == keys.Enum && s.Offers(n.Decode()):
		return 1
	case s.Kind() == keys.Enum:
		return -1
	}
	for _, item := range n.Items() {
		score += likeness(item, s.Items())
	}
	for _, m := range n.Members() {
		switch inner, accepted := s.Key(m.Key); {
		case s.Prints(m.Key):
			score += 1 + max(-1, likeness(m.Value, inner))
		case accepted && inner.Kind() != keys.Any:
			score += likeness(m.Value, inner)
		default:
			score--
		}
	}
	return score
}
