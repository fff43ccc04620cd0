package syntax

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/titanous/json5"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

type recordedText struct {
	ID, Text string
	Valid    bool
}

func recordedTexts(tb testing.TB) []recordedText {
	tb.Helper()
	return testkit.Cases[recordedText](tb, testkit.Path("testdata", "recorded", "json5.jsonl"))
}

func TestAcceptsWhatOpenClawAccepts(t *testing.T) {
	for _, c := range recordedTexts(t) {
		if _, err := Parse(&File{Text: c.Text}); (err == nil) != c.Valid {
			t.Errorf("%s: %q gave %v", c.ID, c.Text, err)
		}
	}
}

func TestValues(t *testing.T) {
	type object = map[string]Value
	for text, want := range map[string]Value{
		"{a:3, /* was 2*5 w/ a:10, // old */\n}":  object{"a": 3.0},
		"{a:1, // note\u2028b:2}":                 object{"a": 1.0, "b": 2.0},
		`{\u0061b:1, 'a\x62':2, "q\"":null}`:      object{"ab": 2.0, `q"`: nil},
		"'\\x41\\0\\v\\d\\'\"\t\\\r\nz'":          "A\x00\vd'\"\tz",
		`"\ud83d\ude00\\n"`:                       "😀\\n",
		"[-.05, +5., 0XfF, -0x10, 1e-400, -0]":    []Value{-0.05, 5.0, 255.0, -16.0, 0.0, 0.0},
		"[1e999, -Infinity, 0x10000000000000000]": []Value{math.Inf(1), math.Inf(-1), 0x1p64},
		"0x1" + strings.Repeat("0", 300):          math.Inf(1),
	} {
		f, err := Parse(&File{Text: text})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := f.Root.Decode(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %#v, want %#v", text, got, want)
		}
	}
}

func TestErrorIsAtTheFirstCharacterThatCannotBelong(t *testing.T) {
	long := strings.Repeat("é", 1000)
	for text, want := range map[string]Position{
		"\ufeff{a:03}":       {1, 5},
		"{\r\n'😀':tru }":     {2, 8},
		"{a:'x\n'}":          {1, 6},
		"[1,,]":              {1, 4},
		"{} /x":              {1, 5},
		"['" + long + "' 1]": {1, 1005},
	} {
		f, err := Parse(&File{Text: text})
		if err == nil || f.Position(err.Start) != want {
			t.Errorf("%.20q: got %v, want %v", text, err, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	source := &File{Text: testkit.Read(b, testkit.Path("testdata", "bench", "openclaw.json"))}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(source); err != nil {
			b.Fatal(err)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) *Error {
		_, err := Parse(&File{Text: strings.Repeat("[", depth) + "/*[*/'['" + strings.Repeat("]", depth)})
		return err
	}
	if err := nested(MaxDepth); err != nil {
		t.Error(err)
	}
	if err := nested(MaxDepth + 1); err == nil || err.Expected != LessNesting {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range recordedTexts(f) {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(&File{Text: text})
		var asJSON Value
		isJSON := json.Unmarshal([]byte(text), &asJSON) == nil && utf8.ValidString(text)
		if err != nil {
			if at := file.Position(err.Start); at.Column < 1 || err.End > len(text) || isJSON && err.Expected != LessNesting {
				t.Fatalf("%v", err)
			}
			return
		}
		var value Value
		if err := json5.Unmarshal(file.Root.appendNormal(nil), &value); err != nil {
			t.Fatalf("the normal form does not decode: %v", err)
		}
		if isJSON && !reflect.DeepEqual(value, asJSON) {
			t.Fatalf("got %#v; encoding/json gives %#v", value, asJSON)
		}
		for _, m := range file.Root.Members() {
			if _, err := Parse(&File{Text: "{" + m.KeySpan.Text() + ":" + m.Value.Text() + "}"}); err != nil {
				t.Fatalf("the spans of %q do not parse: %v", m.Key, err)
			}
		}
	})
}

func TestScanTakesAnyText(t *testing.T) {
	for text, want := range map[string]Token{
		"": {Mark, 0, false}, "{a": {Mark, 1, false}, "\u2028a": {Mark, 3, false},
		"é-1/2:": {Word, 6, false}, "a//b": {Word, 1, false}, "\xff": {Word, 1, false},
		`"a\"'"b`: {Quoted, 6, false}, "'a\\\r\nb'": {Quoted, 7, false}, "'a\nb'": {Quoted, 2, true}, `'a\`: {Quoted, 3, true},
		"// a\u2029b": {LineComment, 4, false}, "/* a */ */": {BlockComment, 7, false}, "/*/": {BlockComment, 3, true},
	} {
		if got := Scan(text, 0); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
