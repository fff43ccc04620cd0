package keys

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// MayShow reports whether the scalar at a path of a config may be printed. It may if the newest release that knows its key does
// not mark that sensitive, and it neither looks like a token nor identifies a person. [safetext.Key] says the same of a key.
func MayShow(path []string, value *syntax.Node) bool {
	named := slices.Clone(path)
	for len(named) > 0 && js.IsDigits(named[len(named)-1]) {
		named = named[:len(named)-1]
	}
	if len(named) == 0 || slices.ContainsFunc(path, holdsAnything) {
		return false
	}
	key := named[len(named)-1]
	names := func(s Shape) bool { inner, found := s.Named(key); return found && inner.Kind() != Any }
	for _, t := range slices.Backward(Recorded()) {
		if slices.ContainsFunc(t.At(named[:len(named)-1]...), names) {
			return t.mayShow(named, slices.Concat(t.At(path...), t.At(append(slices.Clip(path), "0")...)), value)
		}
	}
	return false
}

// holdsAnything reports whether a key holds text that goes to another program, where no release can say what it is.
func holdsAnything(key string) bool {
	return slices.Contains([]string{"env", "headers", "args", "extraArgs", "setupCommand"}, key)
}

// personalKeys list or name people, whatever the form of the value. So does any key that ends in From.
var personalKeys = []string{"account", "approvers", "defaultTo", "email", "identityLinks", "members", "nick", "peer", "to", "user", "users"}

func (t *Table) mayShow(path []string, shapes []Shape, value *syntax.Node) bool {
	text := value.AsString()
	if value.Kind() != syntax.String {
		text = value.Text()
	}
	takes := func(kinds ...Kind) bool {
		return slices.ContainsFunc(shapes, func(s Shape) bool { return slices.Contains(kinds, s.Kind()) })
	}
	isPrivate := func(key string) bool {
		return t.MarksSensitive(key) || strings.HasSuffix(key, "From") || slices.Contains(personalKeys, key)
	}
	isModel := func(key string) bool { return strings.Contains(strings.ToLower(key), "model") }
	switch key := path[len(path)-1]; {
	case text == "*" || safetext.IsVariable(text) || slices.ContainsFunc(shapes, func(s Shape) bool { return s.offersBelow(text) }):
		return true
	case slices.ContainsFunc(path, isPrivate):
		return false
	case takes(Integer, Number, Boolean) && !takes(String) && !strings.HasSuffix(key, "Id"):
		return safetext.Setting(text) != safetext.Hidden
	case !takes(String, Enum, Integer, Number):
		return false // in the place of a whole section, people write its token
	}
	return safetext.IsPlain(text, slices.ContainsFunc(path, isModel))
}

// MarksSensitive reports whether the release marks a key of that name sensitive anywhere.
// A table that does not say goes by the oldest that does.
func (t *Table) MarksSensitive(key string) bool {
	says := func(t *Table) bool { return len(t.Sensitive.Choices()) > 0 }
	if !says(t) {
		t = Recorded()[slices.IndexFunc(Recorded(), says)]
	}
	return t.Sensitive.Offers(key)
}

// offersBelow reports whether text is one of the choices of s, or of a key directly in it.
func (s Shape) offersBelow(text string) bool {
	return s.Offers(text) || slices.ContainsFunc(s.Node().Keys, func(key Key) bool { return slices.Contains(key.Shape.Strings(), text) })
}
