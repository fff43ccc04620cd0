package wholeschema

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Name returns a path as a message names it.
func Name(path []string) string { return cmp.Or(safetext.Path(path), "the config") }

// Message says what is wrong. It is safe to print.
func (f Finding) Message() string {
	if f.problem != "" {
		return f.problem
	}
	name := Name(f.Path)
	switch f.Kind {
	case UnknownKey:
		if safetext.Key(f.Key()) == safetext.Hidden && IsComment(f.Key()) {
			return "this key is a comment, and is refused"
		}
		if len(f.Path) == 1 {
			return "there is no top-level key " + name
		}
		return "there is no key " + name
	case MissingKey:
		return name + " is missing"
	case WrongType:
		if f.Value.Kind() == syntax.Number && slices.ContainsFunc(f.Want.Branches(),
			func(s keys.Shape) bool { return s.Kind() == keys.Integer }) {
			return name + " must be " + f.Want.String() + ", not a fraction"
		}
		return name + " must be " + f.Want.String() + ", not " + f.Value.Kind().String()
	case BadChoice, OutOfRange:
		if number, _ := f.Value.AsNumber(); math.IsNaN(number) || math.Abs(number) > keys.MaxSafeInteger {
			return name + " must be " + f.Want.String() + ", and finite and below 2^53"
		}
		if f.Value.Kind() == syntax.String && keys.MayShow(f.Path, f.Value) {
			return name + " must be " + f.Want.String() + ", not " + safetext.Quoted(f.Value.AsString())
		}
		return name + " must be " + f.Want.String()
	case UnsetVariable:
		return name + " comes from a variable that is not set here, and must be " + f.Want.String()
	default:
		return "there is no built-in channel " + safetext.Key(f.Key())
	}
}
