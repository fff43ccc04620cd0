package edit_test

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

func memberAt(root *syntax.Node, dotted string) *syntax.Member {
	keys := strings.Split(dotted, ".")
	return root.Get(keys[:len(keys)-1]...).Member(keys[len(keys)-1])
}

// moved moves the member at old. Each of moves is "from>to", and a to that names an array gains the value as an item.
func moved(t *testing.T, text, old string, moves ...string) string {
	t.Helper()
	f, fault := syntax.Parse(&syntax.File{Text: text})
	if fault != nil {
		t.Fatal(fault)
	}
	var pieces []edit.Piece
	for _, move := range moves {
		from, to, _ := strings.Cut(move, ">")
		p := edit.Piece{Into: f.Root, Path: strings.Split(to, "."), From: memberAt(f.Root, from).KeySpan}
		for len(p.Path) > 0 && p.Into.Get(p.Path[0]) != nil {
			p.Into, p.Path = p.Into.Get(p.Path[0]), p.Path[1:]
		}
		if len(p.Path) == 0 {
			p.From, p.Text = syntax.Span{}, memberAt(f.Root, from).Value.Text()
		}
		pieces = append(pieces, p)
	}
	changes, _ := edit.Changes(edit.Move(memberAt(f.Root, old).KeySpan, pieces))
	return changes[0].Text
}

func TestMove(t *testing.T) {
	for _, c := range []struct {
		name, text, old string
		moves           []string
		want            string
	}{
		{"a new name", "{ 'a': 1 /* why */ }", "a", []string{"a>b"}, "{ 'b': 1 /* why */ }"},
		{"deeper, in its place", "{\n  // why\n  a: 1, // one\n  z: 2,\n}", "a", []string{"a>b.c"},
			"{\n  // why\n  b: {\n    c: 1,\n  }, // one\n  z: 2,\n}"},
		{
			"up, with its comments", "{\n  m: {\n    k: 0,\n    // why\n    a: {\n      x: 1, // one\n    }, // end\n  },\n}",
			"m.a", []string{"m.a>a"},
			"{\n  m: {\n    k: 0,\n  },\n  // why\n  a: {\n    x: 1, // one\n  }, // end\n}",
		},
		{
			"strict JSON stays so", "{\n\t\"m\": {\n\t\t\"k\": 0,\n\t\t\"a\": 1\n\t}\n}", "m.a", []string{"m.a>n.b"},
			"{\n\t\"m\": {\n\t\t\"k\": 0\n\t},\n\t\"n\": {\n\t\t\"b\": 1\n\t}\n}",
		},
		{
			"some of it", "{\n  a: {\n    x: 1, // one\n    y: 2, // two\n  },\n  b: {},\n}", "a", []string{"a.x>b.x"},
			"{\n  // two\n  // (that setting was removed)\n  b: {\n    x: 1, // one\n  },\n}",
		},
		{"into one line", "{\n  a: 1, // one\n  b: { k: 0 },\n}", "a", []string{"a>b.a"}, "{\n  b: { k: 0,\n  // one\n  a: 1 },\n}"},
		{"before a brace on the same line", "{\n  a: 1, // one\n  b: {\n    k: 0 },\n}", "a", []string{"a>b.a"},
			"{\n  b: {\n    k: 0,\n    a: 1 // one\n     },\n}"},
		{"an empty key", "{ m: { '': 1 }, b: {} }", "m.", []string{"m.>b."}, "{ m: { }, b: { '': 1 } }"},
		{"into a list", "{ a: 1, b: [2] }", "a", []string{"a>b"}, "{ b: [1, 2] }"},
		{"a continued string", "{\n  m: {\n    a: 'x\\\n    y',\n  },\n}", "m.a", []string{"m.a>a"}, "{\n  m: {\n  },\n  a: 'x\\\n    y',\n}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := moved(t, c.text, c.old, c.moves...); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			windows := strings.NewReplacer("\n", "\r\n")
			if got := moved(t, "\ufeff"+windows.Replace(c.text), c.old, c.moves...); got != "\ufeff"+windows.Replace(c.want) {
				t.Errorf("with a BOM and CRLF, got %q", got)
			}
		})
	}
}
