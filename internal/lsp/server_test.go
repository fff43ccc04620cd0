package lsp

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// logged stands for an error that is sent as a log message.
const logged = 1

func errorCodes(answers []received) (codes []int) {
	for _, m := range answers {
		if m.Method == "window/logMessage" {
			codes = append(codes, logged)
		} else if m.Error.Code != 0 {
			codes = append(codes, m.Error.Code)
		}
	}
	return codes
}

func TestAMalformedMessageGetsOneErrorAndChangesNothing(t *testing.T) {
	e := ready(t, nil)
	cursor := e.write(mainFile, withBlock("¦attempts: 4"))
	want := string(e.ask("textDocument/hover", cursor))
	about := func(rest string) string { return fmt.Sprintf(`{"textDocument":{"uri":%q},%s}`, e.uri(mainFile), rest) }
	const parse, invalid, params = -32700, -32600, -32602
	const body = `{"jsonrpc":"2.0","id":1,"method":"shutdown"}`
	for name, tc := range map[string]struct {
		raw  string
		code int
	}{
		"bad JSON":           {frame(`{"jsonrpc":`), parse},
		"bad JSON inside":    {request("shutdown", `{"a":tru}`), parse},
		"no object":          {frame(`7`), invalid},
		"a batch":            {frame("[" + body + "]"), invalid},
		"no version":         {frame(`{"id":1,"method":"shutdown"}`), invalid},
		"no method":          {frame(`{"jsonrpc":"2.0","id":1}`), invalid},
		"a bad id":           {frame(`{"jsonrpc":"2.0","id":{},"method":"shutdown"}`), invalid},
		"no header":          {body, parse},
		"stray lines":        {"hello\r\nthere\n", parse},
		"no length":          {"Content-Type: text/plain\r\n\r\n" + body, parse},
		"a word for length":  {"Content-Length: many\r\n\r\n" + body, parse},
		"a negative length":  {"Content-Length: -4\r\n\r\n" + body, parse},
		"an empty body":      {"Content-Length: 0\r\n\r\n", parse},
		"an endless length":  {"Content-Length: 99999999999999999999\r\n\r\n", parse},
		"an oversized frame": {fmt.Sprintf("Content-Length: %d\r\n\r\n%s", maxFrameBytes+1, strings.Repeat("x", maxFrameBytes+1)), parse},
		"a header in a body": {"Content-Length: x\r\n\r\n{\n\"a\":\"Content-Length: 5\"\n}", parse},
		"an unknown method":  {request("textDocument/rename", `{}`), -32601},
		"initialize again":   {request("initialize", `{}`), invalid},
		"no parameters":      {request("textDocument/hover", `null`), params},
		"a list of them":     {request("textDocument/hover", `[1]`), params},
		"a wrong type":       {request("textDocument/hover", about(`"position":{"line":"1"}`)), params},
		"a negative line":    {request("textDocument/hover", about(`"position":{"line":-1}`)), params},
		"no position":        {request("textDocument/completion", about(`"x":1`)), params},
		"no range":           {request("textDocument/codeAction", about(`"x":1`)), params},
		"a reversed range":   {request("textDocument/codeAction", about(`"range":{"start":{"character":3},"end":{"character":1}}`)), params},
		"an unopened file":   {request("textDocument/hover", `{"textDocument":{"uri":"file:///none"},"position":{}}`), params},
		"open without text":  {notification("textDocument/didOpen", about(`"x":1`)), logged},
		"open without a URI": {notification("textDocument/didOpen", `{"textDocument":{"text":""}}`), logged},
		"half a change":      {notification("textDocument/didChange", about(`"contentChanges":[{"text":""},{}]`)), logged},
	} {
		if got := errorCodes(e.exchange(tc.raw)); !slices.Equal(got, []int{tc.code}) {
			t.Errorf("%s: got the errors %v, want %d", name, got, tc.code)
		}
		if got := string(e.ask("textDocument/hover", cursor)); got != want {
			t.Errorf("after %s: %s", name, got)
		}
	}
}

func TestHeadersAsClientsWriteThem(t *testing.T) {
	const body = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`
	for _, header := range []string{
		"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: %d\r\n\r\n",
		"Content-Length: %d\r\nContent-Type: application/vscode-jsonrpc\r\n\r\n",
		"content-length:%d\n\n",
	} {
		answers := start(t, Options{}, nil).exchange(fmt.Sprintf(header, len(body)) + body)
		if len(answers) != 1 || answers[0].Result == nil {
			t.Errorf("%q: %+v", header, answers)
		}
	}
}

func TestLifeCycle(t *testing.T) {
	e := start(t, Options{}, nil)
	cursor := e.write(mainFile, "{¦")
	if got := errorCodes(e.exchange(request("textDocument/hover", cursor))); !slices.Equal(got, []int{-32002}) || len(e.shown) > 0 {
		t.Errorf("before initialize: %v and %v", got, e.shown)
	}
	e.ask("initialize", `{}`)
	e.ask("shutdown", `null`)
	if got := errorCodes(e.exchange(request("textDocument/hover", cursor))); !slices.Equal(got, []int{-32600}) {
		t.Errorf("after shutdown: %v", got)
	}
	for e, want := range map[*editor]error{e: nil, ready(t, nil): ErrNoShutdown} {
		fmt.Fprint(e.in, notification("exit", `null`))
		if err := <-e.ended; !errors.Is(err, want) {
			t.Errorf("exit gave %v, want %v", err, want)
		}
	}
}

func TestAPanicIsAnErrorWithoutAToken(t *testing.T) {
	_, err := guarded(func(jsonrpc2.RequestMessage) ([]byte, error) { panic("bad " + token) }, nil)
	if !errors.Is(err, jsonrpc2.ErrInternal) || strings.Contains(err.Error(), token) {
		t.Error(err)
	}
}

func TestColumnsAreInTheNegotiatedUnit(t *testing.T) {
	for offered, want := range map[string]struct {
		unit   encoding
		column uint32
	}{
		`null`: {inUTF16, 9}, `["utf-7"]`: {inUTF16, 9}, `["utf-8","utf-16"]`: {inUTF8, 12}, `["utf-7","utf-32"]`: {inUTF32, 8},
	} {
		e := start(t, Options{}, nil)
		agreed := decoded[initializeResult](t, e.ask("initialize", `{"capabilities":{"general":{"positionEncodings":`+offered+`}}}`))
		e.write(mainFile, "{/*é😀*/ ?}")
		if got := e.shown[e.uri(mainFile)][0].Range.Start.Character; agreed.Capabilities.PositionEncoding != want.unit || got != want.column {
			t.Errorf("%s: column %d in %s", offered, got, agreed.Capabilities.PositionEncoding)
		}
	}
}

func TestARangedChange(t *testing.T) {
	e := ready(t, nil)
	e.write(mainFile, "{\r/*😀*/gateway: { port: 1 }\r\n}")
	e.exchange(notification("textDocument/didChange", fmt.Sprintf(`{"textDocument":{"uri":%q},"contentChanges":[
		{"range":{"start":{"line":1,"character":23},"end":{"line":1,"character":999}},"text":"true }"}]}`, e.uri(mainFile))))
	e.texts[mainFile] = "{\r/*😀*/gateway: { port: true }\r\n}"
	e.wantErrors(mainFile, "wrong-type true")
}

func TestAPositionPastTheLastLineIsTheEnd(t *testing.T) {
	e := ready(t, nil)
	e.write(mainFile, withBlock("minDelayMs: '2s'"))
	about := func(rest string) string { return fmt.Sprintf(`{"textDocument":{"uri":%q},%s}`, e.uri(mainFile), rest) }
	const toTheEnd = `"end":{"line":2147483647,"character":2147483647}`
	if actions := decoded[[]codeAction](t, e.ask("textDocument/codeAction", about(`"range":{`+toTheEnd+`}`))); len(actions) != 1 {
		t.Errorf("got %+v", actions)
	}
	e.ask("textDocument/hover", about(`"position":{"line":9}`))
	e.exchange(notification("textDocument/didChange", about(`"contentChanges":[{"range":{"start":{"line":9},`+toTheEnd+`},"text":"?"}]`)))
	e.texts[mainFile] += "?"
	e.wantErrors(mainFile, "syntax ?")
}

func TestAnEditorWithoutCodeActionLiteralsGetsCommands(t *testing.T) {
	e, text := start(t, Options{}, nil), withBlock("minDelayMs: '2s'")
	can := decoded[initializeResult](t, e.ask("initialize", `{"capabilities":{"workspace":{"applyEdit":true}}}`)).Capabilities
	offered := decoded[[]json.RawMessage](t, e.ask("textDocument/codeAction", e.write(mainFile, text)))
	if !can.CodeActionProvider || len(offered) != 1 || strings.Contains(string(offered[0]), `"edit"`) ||
		!slices.Contains(can.ExecuteCommandProvider.Commands, decoded[command](t, offered[0]).Command) {
		t.Fatalf("%+v offers %s", can, offered)
	}
	answers := e.exchange(request("workspace/executeCommand", string(offered[0])))
	if len(answers) != 2 || answers[0].Method != "workspace/applyEdit" || string(answers[1].Result) != "null" {
		t.Fatalf("got %+v", answers)
	}
	edits := decoded[applyEditParams](t, answers[0].Params).Edit.Changes[e.uri(mainFile)]
	if got := applied(text, edits...); got != withBlock("minDelayMs: 2000") {
		t.Error(got)
	}
	if more := e.exchange(frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"applied":true}}`, answers[0].ID))); len(more) > 0 {
		t.Errorf("the editor's answer was answered: %+v", more)
	}
}

func TestAnEditorThatCanMakeNoFixIsOfferedNone(t *testing.T) {
	e := start(t, Options{}, nil)
	can := decoded[initializeResult](t, e.ask("initialize", `{}`)).Capabilities
	if got := e.ask("textDocument/codeAction", e.write(mainFile, withBlock("minDelayMs: '2s'"))); can.CodeActionProvider ||
		string(got) != "[]" {
		t.Errorf("%+v offers %s", can, got)
	}
}
