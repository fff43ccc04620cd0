package wholeschema

import (
	"iter"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Visit calls f for each value that a dotted pattern leads to from n. A "*" stands for any key or item, a|b for either key,
// and the empty pattern for n itself. An item is given as a member with no key. The path is good only during the call.
func Visit(n *syntax.Node, pattern string, f func(path []string, m *syntax.Member)) {
	if n != nil {
		visit(&syntax.Member{KeySpan: Opening(n), Value: n}, make([]string, 0, 8), pattern, f)
	}
}

func visit(m *syntax.Member, path []string, pattern string, f func([]string, *syntax.Member)) {
	if pattern == "" {
		f(path, m)
		return
	}
	step, rest, _ := strings.Cut(pattern, ".")
	members := m.Value.Members()
	for i := range members {
		if step == "*" || isOneOf(members[i].Key, step) {
			visit(&members[i], append(path, members[i].Key), rest, f)
		}
	}
	for i, item := range m.Value.Items() {
		if step == "*" {
			visit(&syntax.Member{KeySpan: Opening(item), Value: item}, append(path, strconv.Itoa(i)), rest, f)
		}
	}
}

// Below returns every value in n, at any depth and in the order of the text, with its path from n. That is good only until the next.
func Below(n *syntax.Node) iter.Seq2[[]string, *syntax.Member] {
	return func(yield func([]string, *syntax.Member) bool) {
		wanted := true
		var descend func([]string, *syntax.Member)
		descend = func(path []string, m *syntax.Member) {
			if wanted = wanted && yield(path, m); wanted {
				visit(m, path, "*", descend)
			}
		}
		Visit(n, "*", descend)
	}
}

func isOneOf(word, alternatives string) bool {
	for alternative := range strings.SplitSeq(alternatives, "|") {
		if word == alternative {
			return true
		}
	}
	return false
}
