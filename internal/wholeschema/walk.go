package wholeschema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// report adds a finding about the value at k.path, and returns it until the next is added.
func (k *checker) report(kind Kind, m *syntax.Member, n *syntax.Node, want keys.Shape) *Finding {
	f := Finding{Kind: kind, Path: slices.Clone(k.path), Span: Opening(n), Member: m, Value: n, Want: want}
	// An object or array can be pages long, so its key or its bracket stands for it.
	if m != nil && (kind == UnknownKey || n.Kind() >= syntax.Array) {
		f.Span = m.KeySpan
	}
	k.findings = append(k.findings, f)
	return &k.findings[len(k.findings)-1]
}

func (k *checker) enter(step string) { k.path = append(k.path, step) }
func (k *checker) leave()            { k.path = k.path[:len(k.path)-1] }

// value checks n, which m holds, against want.
func (k *checker) value(m *syntax.Member, n *syntax.Node, want keys.Shape) {
	if want.Kind() != keys.Either && !takesKind(want, n.Kind()) {
		k.report(WrongType, m, n, want)
		return
	}
	switch want.Kind() {
	case keys.Either:
		k.either(m, n, want)
	case keys.Object:
		k.object(m, n, want)
	case keys.Array:
		if !want.Bounds().Hold(float64(len(n.Items()))) {
			k.report(OutOfRange, m, n, want)
		}
		items := want.Items()
		for i, item := range n.Items() {
			k.enter(strconv.Itoa(i))
			k.value(nil, item, items)
			k.leave()
		}
	case keys.Integer, keys.Number:
		number, _ := n.AsNumber()
		if !want.Bounds().Hold(number) {
			k.report(OutOfRange, m, n, want)
		} else if want.Kind() == keys.Integer && number != math.Trunc(number) {
			k.report(WrongType, m, n, want)
		}
	case keys.String:
		// An empty variable counts as unset, so substitution empties no string.
		if n.AsString() == "" && !want.Bounds().Hold(0) {
			k.report(OutOfRange, m, n, want)
		}
	case keys.Enum:
		k.choice(m, n, want)
	default:
	}
}

// takesKind reports whether any value of that JSON type fits a shape that is no union.
func takesKind(s keys.Shape, kind syntax.Kind) bool {
	taken := [...]keys.Kind{
		syntax.Null: keys.Null, syntax.Bool: keys.Boolean, syntax.Number: keys.Number, syntax.String: keys.String,
		syntax.Array: keys.Array, syntax.Object: keys.Object,
	}
	return s.Kind() == taken[kind] || s.Kind() == keys.Any || s.Kind() == keys.Integer && kind == syntax.Number ||
		slices.ContainsFunc(s.Choices(), func(choice keys.Value) bool { return kindOf(choice) == kind })
}

func kindOf(scalar keys.Value) syntax.Kind {
	switch scalar.(type) {
	case string:
		return syntax.String
	case float64:
		return syntax.Number
	case bool:
		return syntax.Bool
	default:
		return syntax.Null
	}
}

func (k *checker) choice(m *syntax.Member, n *syntax.Node, want keys.Shape) {
	if n.Kind() != syntax.String {
		if !want.Offers(n.Decode()) {
			k.report(BadChoice, m, n, want)
		}
		return
	}
	switch text, known := k.text(n); {
	case want.Offers(text):
	case known:
		k.report(BadChoice, m, n, want)
	default:
		k.report(UnsetVariable, m, n, want).Doubt = Environment
	}
}

func (k *checker) object(m *syntax.Member, n *syntax.Node, want keys.Shape) {
	members := n.Members()
	for i := range members {
		member := &members[i]
		k.enter(member.Key)
		if inner, accepted := want.Key(member.Key); accepted {
			k.value(member, member.Value, inner)
		} else {
			k.report(UnknownKey, member, member.Value, want).Parent = n
		}
		k.leave()
	}
	for key := range want.Keys() {
		if key.Required && n.Member(key.Name) == nil {
			k.enter(key.Name)
			k.report(MissingKey, m, n, key.Shape)
			k.leave()
		}
	}
}

// either reports the findings of the branch that n comes closest to.
func (k *checker) either(m *syntax.Member, n *syntax.Node, want keys.Shape) {
	start := len(k.findings)
	var best []Finding
	for _, branch := range want.Branches() {
		if !takesKind(branch, n.Kind()) {
			continue
		}
		k.value(m, n, branch)
		found := slices.Clone(k.findings[start:])
		k.findings = k.findings[:start]
		if len(found) == 0 {
			return
		}
		if best == nil {
			best = found
			continue
		}
		k.joinTags(best, found)
		if slices.Compare(k.distance(found), k.distance(best)) < 0 {
			best = found
		}
	}
	if best == nil {
		k.report(WrongType, m, n, want)
		return
	}
	if len(best[0].Path) == len(k.path) {
		best[0].Want = want // the value itself is at fault, so every branch is worth a mention
	}
	k.findings = append(k.findings, best...)
}

// tag returns the finding about a key such as source or type, whose choice picks the branch, or nil.
func (k *checker) tag(findings []Finding) *Finding {
	for i, f := range findings {
		if len(f.Path) == len(k.path)+1 && f.Kind == BadChoice && f.Want.Kind() == keys.Enum && slices.Contains(tagKeys, f.Key()) {
			return &findings[i]
		}
	}
	return nil
}

var tagKeys = []string{"source", "type", "kind", "mode"}

// joinTags lets two branches that both fail on one tag offer the choices of both.
func (k *checker) joinTags(a, b []Finding) {
	first, second := k.tag(a), k.tag(b)
	if first != nil && second != nil && first.Member == second.Member {
		joined := keys.NewNode(keys.Enum)
		joined.Choices = slices.Concat(first.Want.Choices(), second.Want.Choices())
		first.Want = joined.Shape()
		second.Want = first.Want
	}
}

// distance orders branches: one that may yet be accepted, then one whose tag fits, then the fewest findings.
func (k *checker) distance(findings []Finding) []int {
	var refused, wrongTag int
	if slices.ContainsFunc(findings, Finding.Refused) {
		refused = 1
	}
	if k.tag(findings) != nil {
		wrongTag = 1
	}
	return []int{refused, wrongTag, len(findings)}
}

// text returns a string with its variables substituted, and whether none is left.
func (k *checker) text(n *syntax.Node) (text string, known bool) {
	written := n.AsString()
	text = k.config.Substitute(written)
	if strings.Contains(written, "$${") { // an escape leaves what looks like a variable, and is plain text
		return text, !holdsPlaceholder(k.config.Substitute(strings.ReplaceAll(written, "$${", " ")))
	}
	return text, !holdsPlaceholder(text)
}

func holdsPlaceholder(text string) bool { return placeholderIn(text) != "" }

// placeholderIn returns the name in the first ${NAME} of text, or "".
func placeholderIn(text string) string {
	for {
		_, rest, opened := strings.Cut(text, "${")
		if !opened {
			return ""
		}
		text = strings.TrimLeft(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
		if text != rest && rest[0] > '9' && strings.HasPrefix(text, "}") {
			return rest[:len(rest)-len(text)]
		}
	}
}
