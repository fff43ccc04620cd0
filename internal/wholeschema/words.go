package wholeschema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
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

// Advice is what the author of a finding most likely meant.
type Advice struct {
	// Help is safe to print, and empty if there is nothing to add to the message.
	Help string
	// Key is the key that an unknown one is a slip for, unless its object has that already.
	Key string
	// Choice is the string that a bad choice is a slip for.
	Choice string
}

// Advise looks for what was meant. That costs far more than finding the fault, so ask only about what is shown.
func Advise(c *config.Config, t *keys.Table, f Finding) Advice {
	if f.problem != "" && f.Kind != UnsetVariable {
		return Advice{Help: f.Repair}
	}
	switch f.Kind {
	case UnknownKey, UnknownChannel:
		return adviseKey(c, t, f)
	case MissingKey:
		return Advice{Help: "add it: it takes " + f.Want.String()}
	case UnsetVariable:
		return Advice{Help: "the gateway does not start unless it is set where that runs, or in .env"}
	case BadChoice:
		if meant, ok := suggest.Closest(f.Value.AsString(), f.Want.Strings()); ok {
			return Advice{Help: `did you mean "` + safetext.Escape(meant) + `"?`, Choice: meant}
		}
		return adviseValue(c, f)
	default:
		return adviseValue(c, f)
	}
}

func adviseValue(c *config.Config, f Finding) Advice {
	text := f.Value.AsString()
	takes := func(kind syntax.Kind) bool {
		return slices.ContainsFunc(f.Want.Branches(), func(s keys.Shape) bool { return takesKind(s, kind) })
	}
	switch {
	case strings.Contains(text, "$${") && f.Kind == BadChoice:
		return Advice{Help: "$${ is an escape, so this is plain text: a variable has one $"}
	case holdsPlaceholder(text) && f.Kind == BadChoice:
		return Advice{Help: "the variable is set here to something else"}
	case holdsPlaceholder(text):
		return Advice{Help: "a ${VARIABLE} always gives a string, so write the value itself"}
	case strings.Contains(text, "${") && strings.Contains(text, ":-"):
		return Advice{Help: "OpenClaw does not read ${VARIABLE:-default}, and takes it as it is written"}
	case takes(syntax.Bool) && (text == "true" || text == "false"), takes(syntax.Number) && text != "" &&
		strings.Trim(text, "0123456789.") == "":
		return Advice{Help: "remove the quotes"}
	case f.Value.Kind() == syntax.Null && f.Member != nil:
		return Advice{Help: "null does not unset a key: remove the key instead"}
	}
	for _, branch := range f.Want.Branches() {
		if branch.Kind() == keys.Array && Fits(c, f.Value, branch.Items()) {
			return Advice{Help: "put it in [ ]"}
		}
	}
	return Advice{}
}

// adviseKey prefers the same key one level away, if the value fits there, to a similar one beside it.
func adviseKey(c *config.Config, t *keys.Table, f Finding) Advice {
	key := f.Member.Key
	meant, misspelt := suggest.Closest(key, f.Want.Names())
	place, fitsThere := otherLevel(c, t, f)
	switch {
	case place != nil && (!misspelt || fitsThere && suggest.Fold(meant) != suggest.Fold(key)):
		if len(place) == 0 {
			return Advice{Help: "it belongs at the top level"}
		}
		return Advice{Help: "it belongs under " + safetext.Path(place)}
	case misspelt:
		advice := Advice{Help: "did you mean " + safetext.Key(meant) + "?"}
		if f.Parent.Member(meant) == nil {
			advice.Key = meant
		}
		return advice
	case f.Kind == UnknownChannel:
		return Advice{Help: "OpenClaw refuses the config unless a plugin supplies this channel; if one does, name it in plugins.entries"}
	case strings.Contains(strings.ToLower(key), "comment") || strings.HasPrefix(key, "//"):
		return Advice{Help: "OpenClaw takes no key as a comment, but the file is JSON5: write // before the text"}
	}
	return Advice{}
}

// otherLevel returns the object, one level up or down, that has a key of f's name.
func otherLevel(c *config.Config, t *keys.Table, f Finding) (place []string, fitsThere bool) {
	parent, key := f.Path[:len(f.Path)-1], f.Path[len(f.Path)-1]
	try := func(path []string, objects []keys.Shape) {
		for _, object := range objects {
			if fitsThere || !object.Prints(key) {
				continue
			}
			shape, _ := object.Named(key)
			fitsThere = Fits(c, f.Value, shape)
			if place == nil || fitsThere {
				place = path
			}
		}
	}
	if len(parent) > 0 {
		above := parent[:len(parent)-1]
		try(above, t.At(above...))
	}
	if f.Kind == UnknownChannel {
		return place, fitsThere
	}
	// Of several children that have the key, one that the config has is the likelier, then the plainest: model before imageModel.
	var written, unwritten []keys.Key
	for child := range f.Want.Keys() {
		switch {
		case !slices.ContainsFunc(child.Shape.Branches(), func(s keys.Shape) bool { return s.Prints(key) }):
		case f.Parent.Member(child.Name) != nil:
			written = append(written, child)
		case !child.Unprinted:
			unwritten = append(unwritten, child)
		}
	}
	slices.SortStableFunc(unwritten, func(a, b keys.Key) int { return len(a.Name) - len(b.Name) })
	for _, child := range append(written, unwritten...) {
		try(append(slices.Clip(parent), child.Name), child.Shape.Branches())
	}
	return place, fitsThere
}
