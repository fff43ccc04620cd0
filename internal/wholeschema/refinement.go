package wholeschema

import (
	_ "embed"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

//go:embed refinements.txt
var refinementsText string

// Refinement is a paragraph of refinements.txt, whose lines are "field: text". It is broken by an object at
// one of the [Visit] patterns of "at", if all the conditions of "when" hold there. The first names the key at fault.
//
//	a.b       is there                        a=x|y    is one of these
//	a~RE      is a string that matches        a!~RE    is a string that does not
//	a#RE      is a key that does not match    a<b      is below a number, or the value of b
//	a^b       is none of b's keys             a:TEST   passes a test of [checker.passes]
//	$NAME     that variable is set            !...     the condition holds for no value
type Refinement string

// Refinements returns them all.
func Refinements() iter.Seq[Refinement] {
	return func(yield func(Refinement) bool) {
		for paragraph := range strings.SplitAfterSeq(refinementsText, "\n\n") {
			if paragraph[0] != '#' && !yield(Refinement(paragraph)) {
				return
			}
		}
	}
}

// Field returns the text of one of r's lines.
func (r Refinement) Field(name string) string {
	for line := range strings.Lines(string(r)) {
		if field, text, _ := strings.Cut(line, ": "); field == name {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

var refinementKinds = map[string]Kind{
	"retired": UnknownKey, "missing": MissingKey, "conflict": Conflict, "form": BadForm, "tailscale": Tailscale,
	"start": StartBlocked, "secret": UnsetVariable, "dms": OpenDMs,
}

// refinements applies those that the release has.
func (k *checker) refinements() {
	root, path := &syntax.Member{KeySpan: Opening(k.config.Root), Value: k.config.Root}, make([]string, 0, 8)
	for r := range Refinements() {
		for pattern := range strings.SplitSeq(r.Field("at"), " ") {
			visit(root, path, strings.TrimPrefix(pattern, "."), func(path []string, place *syntax.Member) {
				if place.Value.Kind() == syntax.Object {
					k.refine(r, path, place)
				}
			})
		}
	}
}

func (k *checker) refine(r Refinement, path []string, place *syntax.Member) {
	first, others, _ := strings.Cut(r.Field("when"), " ")
	k.matches(first, place, func(below []string, m *syntax.Member, isKnown bool) {
		for condition := range strings.FieldsSeq(others) {
			holds := false
			k.matches(condition, place, func(_ []string, _ *syntax.Member, isKnown bool) { holds = holds || isKnown })
			if !holds {
				return
			}
		}
		// A value that comes from an unset variable is at fault only if its text, as it is written, has the wrong form.
		kind, path := refinementKinds[r.Field("kind")], slices.Concat(path, below)
		applies := kind == OpenDMs || k.table.Has(keys.Rule(r.Field("rule")))
		if !isKnown && !strings.Contains(first, "!~") || !applies || len(k.table.At(path...)) == 0 {
			return
		}
		f := k.breach(kind, m, path, Name(path)+" "+r.Field("says"), r.Field("repair"))
		switch {
		case kind == UnknownKey:
			f.Parent = place.Value
		case kind == OpenDMs:
			f.Doubt = Tolerated
		case kind == StartBlocked:
			f.Doubt, f.problem = Environment, f.problem+", so the gateway does not start"
		case kind == UnsetVariable:
			f.Doubt, f.problem = Environment, Name(path)+" comes from "+k.unsetName(m.Value)+", which is not set here"
		case !isKnown:
			f.Kind, f.Doubt = UnsetVariable, Environment
			f.problem = Name(path) + " " + r.Field("says") + ", but comes from " + k.unsetName(m.Value) + ", which is not set here"
		}
	})
}

// matches calls f for each value below place that meets a condition, or for place itself if the condition is
// a negation that holds. isKnown is false where that hangs on a variable that is not set here.
func (k *checker) matches(condition string, place *syntax.Member, f func(below []string, m *syntax.Member, isKnown bool)) {
	if positive, negated := strings.CutPrefix(condition, "!"); negated {
		found := false
		k.matches(positive, place, func([]string, *syntax.Member, bool) { found = true })
		if !found {
			f(nil, place, true)
		}
		return
	}
	if name, isVariable := strings.CutPrefix(condition, "$"); isVariable {
		if k.config.Variable(name).Value != "" {
			f(nil, place, true)
		}
		return
	}
	end := strings.IndexAny(condition+"=", "=~!#<^:")
	pattern, test := condition[:end], condition[end:]
	visit(place, make([]string, 0, 4), pattern, func(below []string, m *syntax.Member) {
		text, isKnown := k.text(m.Value)
		if test == "" || test[0] == ':' || test[0] == '#' {
			isKnown = true
		}
		if test == "" || !isKnown && test[0] != '!' || k.meets(m, text, test, place.Value) {
			f(below, m, isKnown)
		}
	})
}

// meets applies the part of a condition that follows its pattern to m, whose string is text.
func (k *checker) meets(m *syntax.Member, text, test string, place *syntax.Node) bool {
	isString, argument := m.Value.Kind() == syntax.String, test[1:]
	switch test[0] {
	case '=':
		if !isString {
			text = m.Value.Text()
		}
		return isOneOf(text, argument)
	case '~':
		return isString && compiled(argument).MatchString(text)
	case '!':
		return isString && !compiled(argument[1:]).MatchString(text)
	case '#':
		return !compiled(argument).MatchString(m.Key)
	case '<':
		n, isNumber := m.Value.AsNumber()
		limit, err := strconv.ParseFloat(argument, 64)
		if err != nil {
			limit, _ = place.Get(argument).AsNumber()
		}
		return isNumber && n < limit
	case '^':
		names := place.Get(argument)
		return text != "" && len(names.Members()) > 0 && names.Get(strings.TrimSpace(text)) == nil && names.Get(config.FoldID(text)) == nil
	}
	return k.passes(m.Value, argument)
}

func (k *checker) passes(n *syntax.Node, test string) bool {
	switch test {
	case "object":
		return n.Kind() == syntax.Object
	case "several":
		return len(n.Members()) > 1
	case "deployed":
		return k.config.Root.Get(config.StampPath...) != nil || k.config.IsLive()
	}
	return (test == "unset-reference") == (n.Kind() == syntax.Object) && k.unsetName(n) != ""
}

// unsetName returns the variable that a string or a secret reference needs and that is not set here, fit to print, or "".
func (k *checker) unsetName(n *syntax.Node) string {
	if name := n.Get("id").AsString(); n.Get("source").AsString() == "env" && k.config.Variable(name).Value == "" {
		return safetext.Key(name)
	}
	text, isKnown := k.text(n)
	if isKnown {
		return ""
	}
	return safetext.Key(placeholderIn(text))
}

var expressions sync.Map

// compiled compiles an expression when a config first has its key, which most never do.
func compiled(expression string) *regexp.Regexp {
	re, found := expressions.Load(expression)
	if !found {
		re, _ = expressions.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return re.(*regexp.Regexp)
}
