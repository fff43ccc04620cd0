package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/uri"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

// editor drives a server. It shares none of the server's framing or arithmetic.
type editor struct {
	testing.TB
	dir   string
	in    *os.File
	out   *textproto.Reader
	ended chan error
	texts map[string]string       // by name
	shown map[string][]diagnostic // by URI
	// heard is everything that the server has sent.
	heard strings.Builder
}

type received struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  struct{ Code int }
}

func start(tb testing.TB, o Options, files map[string]string) *editor {
	tb.Helper()
	e := &editor{TB: tb, dir: tb.TempDir(), ended: make(chan error, 1), texts: map[string]string{}, shown: map[string][]diagnostic{}}
	testkit.Lay(tb, e.dir, files)
	o.Environment = func() config.Environment {
		return config.Ambient(testkit.Variables(map[string]string{"HOME": e.dir, "SECRET": token}), "")
	}
	serverIn, in, err := os.Pipe()
	if err != nil {
		tb.Fatal(err)
	}
	out, serverOut := io.Pipe()
	e.in, e.out = in, textproto.NewReader(bufio.NewReader(out))
	go func() {
		e.ended <- Serve(serverIn, serverOut, o)
		serverIn.Close()
		serverOut.Close()
	}()
	tb.Cleanup(func() { in.Close(); out.Close() })
	return e
}

// ready starts and initializes a server.
func ready(tb testing.TB, files map[string]string) *editor {
	tb.Helper()
	e := start(tb, Options{}, files)
	e.ask("initialize", modernEditor)
	return e
}

const modernEditor = `{"capabilities":{"textDocument":{"codeAction":{"codeActionLiteralSupport":{"codeActionKind":{"valueSet":[]}}}}}}`

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func decoded[T any](tb testing.TB, encoded []byte) (value T) {
	tb.Helper()
	if err := json.Unmarshal(encoded, &value); err != nil {
		tb.Fatalf("%v in %q", err, encoded)
	}
	return value
}

// exchange sends bytes, and returns all that they cause.
func (e *editor) exchange(raw string) (answers []received) {
	e.Helper()
	go e.in.WriteString(raw + frame(`{"jsonrpc":"2.0","id":"last","method":"$/none"}`)) //nolint:errcheck // the read below would fail
	for {
		header, err := e.out.ReadMIMEHeader()
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		if _, short := io.ReadFull(e.out.R, body); err != nil || short != nil {
			e.Fatal("the server has ended:", err, short)
		}
		e.heard.Write(body)
		m := decoded[received](e, body)
		if string(m.ID) == `"last"` {
			return answers
		}
		if m.Method == "textDocument/publishDiagnostics" {
			p := decoded[publishParams](e, m.Params)
			e.shown[p.URI] = p.Diagnostics
		}
		answers = append(answers, m)
	}
}

func request(method, params string) string {
	return frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params))
}

func notification(method, params string) string {
	return frame(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, params))
}

func (e *editor) ask(method, params string) json.RawMessage {
	e.Helper()
	answers := e.exchange(request(method, params))
	last := answers[len(answers)-1]
	if last.Error.Code != 0 {
		e.Fatalf("%s %s: error %d in %q", method, params, last.Error.Code, e.texts)
	}
	return last.Result
}

func (e *editor) uri(name string) string {
	if strings.HasPrefix(name, "untitled:") || strings.HasPrefix(name, "git:") {
		return name
	}
	return uri.File(filepath.Join(e.dir, name)).String()
}

// write opens or changes a buffer. A ¦ in text is the cursor, and the result is the parameters for a request there.
func (e *editor) write(name, text string) (cursor string) {
	e.Helper()
	before, after, _ := strings.Cut(text, "¦")
	method, params := "didOpen", `{"textDocument":{"uri":%q,"version":1,"text":%s}}`
	if _, isOpen := e.texts[name]; isOpen {
		method, params = "didChange", `{"textDocument":{"uri":%q,"version":2},"contentChanges":[{"text":%s}]}`
	}
	e.texts[name] = before + after
	for _, m := range e.exchange(notification("textDocument/"+method, fmt.Sprintf(params, e.uri(name), quoted(before+after)))) {
		if m.Method == "window/logMessage" {
			e.Fatalf("%s for %q", m.Params, text)
		}
	}
	rows := lineEnd.Split(before, -1)
	at := fmt.Sprintf(`{"line":%d,"character":%d}`, len(rows)-1, len(utf16.Encode([]rune(rows[len(rows)-1]))))
	return fmt.Sprintf(`{"textDocument":{"uri":%q},"position":%s,"range":{"start":%[2]s,"end":%[2]s}}`, e.uri(name), at)
}

func (e *editor) close(name string) {
	delete(e.texts, name)
	e.exchange(notification("textDocument/didClose", fmt.Sprintf(`{"textDocument":{"uri":%q}}`, e.uri(name))))
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

func offsetIn(text string, p position) int {
	start := 0
	if p.Line > 0 {
		start = lineEnd.FindAllStringIndex(text, -1)[p.Line-1][1]
	}
	return start + len(string(utf16.Decode(utf16.Encode([]rune(text[start:]))[:p.Character])))
}

func applied(text string, edits ...textEdit) string {
	result := text
	for _, e := range slices.Backward(edits) {
		result = result[:offsetIn(text, e.Range.Start)] + e.NewText + result[offsetIn(text, e.Range.End):]
	}
	return result
}

// wantErrors compares a file's errors, each as its rule and the text that it underlines.
func (e *editor) wantErrors(name string, want ...string) {
	e.Helper()
	text, isOpen := e.texts[name]
	if !isOpen && len(e.shown[e.uri(name)]) > 0 {
		text = strings.TrimPrefix(testkit.Read(e, filepath.Join(e.dir, name)), "\ufeff")
	}
	var got []string
	for _, d := range e.shown[e.uri(name)] {
		if d.Severity == severityError {
			got = append(got, d.Code+" "+text[offsetIn(text, d.Range.Start):offsetIn(text, d.Range.End)])
		}
	}
	if !slices.Equal(got, want) {
		e.Errorf("%s holding %q: got %q, want %q", name, text, got, want)
	}
}

const (
	mainFile = "openclaw.json"
	token    = "7301948265:AAHk3xQ9vLm2ZpT7rWc4YbN8sDf1GjE6uXo"
)

func stamped(version, members string) string {
	return fmt.Sprintf("{ meta: { lastTouchedVersion: %q }, %s }", version, members)
}

func withBlock(settings string) string {
	return stamped("2026.7.1", "channels: { telegram: { retry: { "+settings+" } } }")
}
