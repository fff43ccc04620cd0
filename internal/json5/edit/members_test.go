package edit_test

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

func parse(t *testing.T, text string) *syntax.File {
	t.Helper()
	f, err := syntax.Parse(&syntax.File{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestDropLeavesNoCommentWithoutItsSubject(t *testing.T) {
	for before, after := range map[string]string{
		"{\n  // why\n  a: 1,\n  b: 2,\n}":             "{\n  // why\n  // NOTE\n  b: 2,\n}",
		"{\r\n  a: 1, // why\r\n  b: 2,\r\n}":          "{\r\n  // why\r\n  // NOTE\r\n  b: 2,\r\n}",
		"{\n  b: 2,\n  a: {\n    x: 1, // why\n  }\n}": "{\n  b: 2\n  // why\n  // NOTE\n}",
		"{\n  // why\n  a: 1, b: 2 }":                  "{\n  // why\n  // NOTE\n  b: 2 }",
		"{ a: /* why */ 1, b: 2 }":                     "{ /* why */ /* NOTE */ b: 2 }",
		"{\n  b: 2, // of b\n  a: 1,\n}":               "{\n  b: 2, // of b\n}",
		"{\n  /* of b */ b: 2,\n  a: 1,\n}":            "{\n  /* of b */ b: 2,\n}",
		"{\n  // a heading\n\n  a: 1,\n  b: 2,\n}":     "{\n  // a heading\n\n  b: 2,\n}",
		"{\n  a: 1, /* of b */ b: 2,\n}":               "{\n  /* of b */ b: 2,\n}",
		"{\n  // why\n  // NOTE\n  a: 1,\n  b: 2,\n}":  "{\n  // why\n  // NOTE\n  b: 2,\n}",
	} {
		f := parse(t, strings.ReplaceAll(before, "NOTE", safetext.RemovalNote))
		changes, _ := edit.Changes(edit.Drop(f.Root.Member("a").KeySpan))
		if got := strings.ReplaceAll(changes[0].Text, safetext.RemovalNote, "NOTE"); got != after {
			t.Errorf("%q:\ngot  %q\nwant %q", before, got, after)
		}
	}
}

func TestInsertFollowsItsNeighbours(t *testing.T) {
	for _, tc := range []struct{ before, key, after string }{
		{`{ a: 1 }`, "my-bot", `{ a: 1, "my-bot": 2 }`},
		{`{ a: 1, "$include": "x" }`, "b", `{ a: 1, "$include": "x", b: 2 }`},
		{"{\n  a: 1 } // of the whole", "b", "{\n  a: 1,\n  b: 2 } // of the whole"},
	} {
		f := parse(t, tc.before)
		if changes, _ := edit.Changes(edit.Insert(f.Root.Span, edit.Entry{Key: tc.key, Value: "2"})); changes[0].Text != tc.after {
			t.Errorf("%q: got %q", tc.before, changes[0].Text)
		}
	}
}
