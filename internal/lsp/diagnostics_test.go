package lsp

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

func TestTheWholeBufferIsChecked(t *testing.T) {
	e := ready(t, map[string]string{mainFile: "{}"})
	for _, start := range []string{"", "\ufeff"} {
		for _, end := range []string{"\n", "\r\n", "\r", "\u2028"} {
			e.write(mainFile, start+stamped("2026.9.6", "// 😀"+end+"/* é😀 */ gateway: { prot: 1,"+end+"bind: 'lna' }"))
			e.wantErrors(mainFile, "unknown-key prot", "bad-choice 'lna'")
		}
	}
	e.write(mainFile, "{}")
	e.wantErrors(mainFile)
	e.write(mainFile, "{")
	e.wantErrors(mainFile, "syntax ")
	e.close(mainFile)
	e.wantErrors(mainFile)
}

func TestAGuessedReleaseIsSaid(t *testing.T) {
	e := ready(t, nil)
	for text, want := range map[string]bool{"{ gatewya: {} }": true, stamped("2026.9.6", "gatewya: {}"): false} {
		e.write(mainFile, text)
		if message := e.shown[e.uri(mainFile)][0].Message; strings.Contains(message, "by default") != want {
			t.Errorf("%s: %s", text, message)
		}
	}
}

func TestOnlyConfigsAreChecked(t *testing.T) {
	e := ready(t, nil)
	e.write("package.json", `{ "name": ? }`)
	e.wantErrors("package.json")
	for _, name := range []string{"with space/prod#1.json5", "untitled:1"} {
		e.write(name, withBlock("attempts: 0"))
		e.wantErrors(name, "out-of-range 0")
		e.write(name, "{ ? }") // it stays a config
		e.wantErrors(name, "syntax ?")
	}
}

func TestABufferThatIsNoFileIsNotBlamedForItsIncludes(t *testing.T) {
	e := ready(t, map[string]string{"gateway.json5": "{}"})
	for _, name := range []string{"git:" + filepath.ToSlash(e.dir) + "/openclaw.json?%7B%22ref%22%3A%22HEAD%22%7D", "untitled:1"} {
		e.write(name, stamped("2026.9.6", "gateway: { $include: 'gateway.json5' }"))
		if got := e.shown[name]; len(got) != 1 || got[0].Severity != severityInformation || !strings.Contains(got[0].Message, "not checked") {
			t.Errorf("%s: %+v", name, got)
		}
		e.write(name, stamped("2026.9.6", "gateway: { port: true }"))
		e.wantErrors(name, "wrong-type true")
	}
}

func TestAPassedLimitIsSaid(t *testing.T) {
	e := ready(t, nil)
	cursor := e.write(mainFile, strings.Repeat("[", 2000)+"¦")
	e.wantErrors(mainFile, " ")
	if got := string(e.ask("textDocument/completion", cursor)); got != "[]" {
		t.Error(got)
	}
}

func TestAnIncludedFileIsCheckedThroughItsConfig(t *testing.T) {
	const part = "parts/retry.json5"
	parent := stamped("2026.7.1", "channels: { $include: 'parts/chats.json5' }")
	e := ready(t, map[string]string{
		mainFile: parent, "parts/chats.json5": "\ufeff{ telegram: { enabled: 1, retry: { $include: 'retry.json5' } } }",
	})
	e.write(part, "{ attempts: 0 }") // not on the disk yet
	e.wantErrors(part, "out-of-range 0")
	e.wantErrors("parts/chats.json5", "wrong-type 1")

	testkit.Lay(t, e.dir, map[string]string{"parts/chats.json5": "{ telegram: { retry: { $include: 'retry.json5' } } }"})
	e.write(mainFile, parent)
	e.wantErrors("parts/chats.json5")
	e.wantErrors(mainFile, "out-of-range 'parts/chats.json5'")

	e.write(mainFile, parent+"?")
	e.wantErrors(part)
	e.write(mainFile, parent)
	e.wantErrors(part, "out-of-range 0")

	e.close(part)
	e.wantErrors(part)
	e.wantErrors("parts/chats.json5", "include 'retry.json5'")
}

func TestALinkedConfigIncludesFromWhereOpenClawFindsIt(t *testing.T) {
	e := ready(t, map[string]string{"dotfiles/claw": "{}", ".openclaw/gateway.json5": "{ port: true }"})
	if err := os.Symlink(filepath.Join(e.dir, "dotfiles/claw"), filepath.Join(e.dir, ".openclaw", mainFile)); err != nil {
		t.Skip(err)
	}
	e.write("dotfiles/claw", stamped("2026.9.6", "gateway: { $include: 'gateway.json5' }"))
	e.wantErrors(".openclaw/gateway.json5", "wrong-type true")
}

func TestAnUnsafeFixSaysSoAndIsNeverPreferred(t *testing.T) {
	e := ready(t, nil)
	cursor := e.write(mainFile, withBlock("jitter: '0.2',\n¦attempts: 0, minDelayMs: '2s'"))
	actions := decoded[[]codeAction](t, e.ask("textDocument/codeAction", cursor))
	if len(actions) != 2 || actions[0].Title != "Fix for minDelayMs: writes 2000" || !actions[0].IsPreferred ||
		!strings.HasPrefix(actions[1].Title, "Unsafe fix for attempts") || actions[1].IsPreferred {
		t.Errorf("%+v", actions)
	}
	if got := string(e.ask("textDocument/codeAction", `{"context":{"only":["refactor"]},`+cursor[1:])); got != "[]" {
		t.Error(got)
	}
}

func TestQuickFixesMakeTheEditsOfCheckFix(t *testing.T) {
	compared := 0
	for _, rule := range lint.Rules() {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			o := Options{Check: check.Options{Release: strings.TrimPrefix(cmp.Or(rule.ExampleOn, "2026.7.1"), lint.ByItsStamp)}}
			text := "\ufeff/* 😀 */" + strings.NewReplacer("{ ", "{"+end+"  ", " }", end+"}", "\n", end).Replace(rule.Example)
			e := start(t, o, map[string]string{mainFile: text})
			e.ask("initialize", modernEditor)
			e.write(mainFile, text)
			offered := map[string]bool{}
			everywhere := `{"textDocument":{"uri":"` + e.uri(mainFile) + `"},"range":{"end":{"line":9999}}}`
			for _, action := range decoded[[]codeAction](t, e.ask("textDocument/codeAction", everywhere)) {
				offered[applied(text, action.Edit.Changes[e.uri(mainFile)]...)] = true
			}
			checked, _ := check.File(config.Loader{}, filepath.Join(e.dir, mainFile), o.Check)
			for _, f := range checked.Findings {
				if f.Fix == nil || len(f.Fix.Edits) == 0 {
					continue
				}
				compared++
				changes, _ := edit.Changes(f.Fix.Edits)
				if want := changes[0].Text; !offered[want] {
					t.Errorf("%s: no fix gives %q among %v", rule.Name, want, offered)
				}
			}
		}
	}
	if compared < 30 {
		t.Errorf("only %d fixes were compared", compared)
	}
}

func TestAFixWhoseEditsOverlapIsSentWithoutOverlap(t *testing.T) {
	file := &syntax.File{Text: "0123456789"}
	between := func(start, end int) syntax.Span { return syntax.Span{File: file, Start: start, End: end} }
	w := workspace{views: map[*syntax.File]view{file: {"untitled:1", newLines(file.Text, 0, inUTF16)}}}
	fix := &lint.Fix{Edits: []edit.Edit{{Span: between(4, 8), Text: "b"}, {Span: between(2, 6), Text: "a"}}}
	action := w.action(&review{Result: check.Result{Config: &config.Config{}}}, lint.Finding{Span: between(2, 8), Fix: fix})
	columns := func(start, end uint32) textRange { return textRange{position{0, start}, position{0, end}} }
	if got := action.Edit.Changes["untitled:1"]; !slices.Equal(got, []textEdit{{columns(2, 6), "a"}, {columns(6, 8), "b"}}) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkChange(b *testing.B) {
	text := testkit.Read(b, testkit.Path("testdata", "bench", mainFile))
	for name, text := range map[string]string{
		"clean":  text,
		"faults": strings.NewReplacer("enabled", "enabeld", "attempts", "atempts", "primary", "primry").Replace(text),
	} {
		b.Run(name, func(b *testing.B) {
			e := ready(b, nil)
			e.write(mainFile, text)
			b.ReportAllocs()
			for b.Loop() {
				e.write(mainFile, text)
			}
		})
	}
}
