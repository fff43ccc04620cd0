package lsp

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// completions returns, by label, the text that each offer leads to.
func (e *editor) completions(name, text string) map[string]string {
	e.Helper()
	results := map[string]string{}
	for _, item := range decoded[[]completionItem](e, e.ask("textDocument/completion", e.write(name, text))) {
		results[item.Label] = applied(e.texts[name], item.TextEdit)
	}
	return results
}

func TestWhatACompletionWrites(t *testing.T) {
	e := ready(t, nil)
	for _, tc := range []struct{ text, label, want string }{
		{`{¦}`, "gateway", `{"gateway": }`},
		{`{ gateway: { po¦`, "port", `{ gateway: { port: `},
		{`{ gateway: { p¦ot: 1 } }`, "port", `{ gateway: { port: 1 } }`},
		{`{ "gateway": { ¦ } }`, "port", `{ "gateway": { "port":  } }`},
		{`{ gateway: { "¦" } }`, "port", `{ gateway: { "port":  } }`},
		{`{ gateway: { 'po¦ } }`, "port", `{ gateway: { 'port':  } }`},
		{`{ gateway: { "po¦, "bind": "lan" } }`, "port", `{ gateway: { "port": , "bind": "lan" } }`},
		{"{ /* 😀 { */ gateway: { bind: 'lan'\r¦", "port", "{ /* 😀 { */ gateway: { bind: 'lan'\rport: "},
		{"{ ui:\r\n gateway: { bind: ¦", "lan", "{ ui:\r\n gateway: { bind: \"lan\""},
		{`{ "gate\u0077ay": { bind: 'l¦x' } }`, "lan", `{ "gate\u0077ay": { bind: 'lan' } }`},
		{`{ channels: { slack: { enabled:¦}}}`, "false", `{ channels: { slack: { enabled:false}}}`},
		{`{ bindings: [{}, { match: { ¦`, "channel", `{ bindings: [{}, { match: { channel: `},
	} {
		if got := e.completions(mainFile, tc.text)[tc.label]; got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.text, got, tc.want)
		}
	}
	for _, text := range []string{
		"{ // ¦\n}", "{ /* ¦ */ }", "{ /* ¦", "{ //¦", "{ nothing: { ¦", "{ gateway: { port: ¦", "{ bindings: [¦", "{}¦",
	} {
		if got := e.completions(mainFile, text); len(got) > 0 {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestOnlyTheTargetsKeysAreOffered(t *testing.T) {
	const telegram = "channels: { telegram: { ¦ } }"
	for _, tc := range []struct{ text, has, lacks string }{
		{stamped("2026.7.1", telegram), "retry", "attempts"},
		{stamped("2026.9.6", telegram), "botToken", "retry"},
		{"{ " + telegram + " }", "botToken", "retry"},
		{stamped("2026.7.1", "channels: { discord: { accounts: { a: { retry: { ¦"), "jitter", "retry"},
		{"{ channels: { slack: { ¦", "botToken", "retry"},
		{"{ channels: { telegram: { r¦ } }, meta: { lastTouchedVersion: '2026.9.6' } }", "botToken", "retry"},
		{withBlock("jitter: 0, ¦ attempts: 2"), "minDelayMs", "jitter"},
		{withBlock("¦\n attempts: 2"), "jitter", "attempts"},
	} {
		if got := ready(t, nil).completions(mainFile, tc.text); got[tc.has] == "" || got[tc.lacks] != "" {
			t.Errorf("%q: want %s and not %s in %q", tc.text, tc.has, tc.lacks, got)
		}
	}
}

func TestCompletionInAnIncludedFile(t *testing.T) {
	parent := "{ meta: { $include: 'meta.json5' }, channels: { $include: ['chats.json5'] } }"
	e := ready(t, map[string]string{mainFile: parent, "meta.json5": "{ lastTouchedVersion: '2026.9.6' }", "chats.json5": "{}"})
	e.write("chats.json5", "{}")
	for _, parent := range []string{parent, parent + "?"} {
		e.write(mainFile, parent)
		if got := e.completions("chats.json5", "{ telegram: { b¦"); got["botToken"] != "{ telegram: { botToken: " || got["retry"] != "" {
			t.Errorf("%q: got %q", parent, got)
		}
	}
}

func TestWordsAgreeWithTheParser(t *testing.T) {
	compared := 0
	for _, tc := range testkit.Cases[struct{ Text string }](t, testkit.Path("testdata", "recorded", "json5.jsonl")) {
		f, fault := syntax.Parse(&syntax.File{Text: tc.Text})
		if fault != nil {
			continue
		}
		var got []string
		for w := range words(f.Text, noCursor) {
			if !w.isKey {
				got = append(got, strings.Join(w.path, "/")+"/="+w.raw)
			}
		}
		if want := scalars(f.Root, ""); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", tc.Text, got, want)
		}
		compared++
	}
	if compared < 100 {
		t.Errorf("only %d texts were compared", compared)
	}
}

func scalars(n *syntax.Node, path string) (found []string) {
	if n.Kind() < syntax.Array {
		return []string{strings.TrimSuffix(path, "/") + "/=" + n.Text()}
	}
	for _, m := range n.Members() {
		found = append(found, scalars(m.Value, path+m.Key+"/")...)
	}
	for i, item := range n.Items() {
		found = append(found, scalars(item, path+strconv.Itoa(i)+"/")...)
	}
	return found
}

// The editor fails the test on any error, a recovered panic among them.
func TestEveryRequestIsAnsweredInAMangledText(t *testing.T) {
	e, random := ready(t, nil), rand.New(rand.NewPCG(1, 2))
	text := []rune(testkit.Read(t, testkit.Path("docs", "examples", mainFile)))
	slips := []rune("{}[]:,\"'\\/*\r\n 😀\ufeffa0")
	for range 300 {
		mangled := slices.Clone(text)
		for range 1 + random.IntN(4) {
			at := random.IntN(len(mangled))
			mangled = slices.Replace(mangled, at, min(len(mangled), at+random.IntN(9)), slips[random.IntN(len(slips))])
		}
		at := random.IntN(len(mangled))
		typed := string(mangled[:at]) + "¦" + string(mangled[at:max(at, random.IntN(2)*len(mangled))])
		if strings.Contains(typed, "\r¦\n") {
			continue
		}
		e.completions(mainFile, typed)
		cursor := e.write(mainFile, typed)
		e.ask("textDocument/hover", cursor)
		e.ask("textDocument/codeAction", cursor)
	}
}
