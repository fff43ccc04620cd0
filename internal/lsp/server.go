// Package lsp is a language server for OpenClaw configs. It handles one
// message at a time, so every answer is about the texts as they were last sent.
package lsp

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

const serverName = "retrylint"

// Options say how to judge the editor's files.
type Options struct {
	Check check.Options
	// Config is a config of any name and place. If empty, it is the one that OpenClaw would load.
	Config string
	// Environment is called for each check, as a .env file may have changed.
	Environment func() config.Environment
	// Version is ours.
	Version string
}

// ErrNoShutdown says that the editor sent exit before shutdown, for which the protocol wants status 1.
var ErrNoShutdown = errors.New("exit came before shutdown")

type stage int

const (
	starting stage = iota
	serving
	shutDown
)

type server struct {
	workspace
	out       io.Writer
	outErr    error
	stage     stage
	markup    markupKind
	published map[string][]diagnostic // by URI

	takesActions, takesCommands bool  // how the editor can be given a fix
	asked, answered             int64 // counts of our own requests
}

// Serve answers an editor until it sends exit, or its stream ends.
func Serve(in io.Reader, out io.Writer, o Options) error {
	if _, err := o.Check.Target(config.Loader{}.Defaults()); err != nil {
		return err
	}
	s := &server{workspace: workspace{options: o}, out: out}
	input := frames{in: bufio.NewReader(in)}
	for s.outErr == nil {
		message, err := decode(input.next())
		if fault, malformed := errors.AsType[*jsonrpc2.Error](err); malformed {
			s.send(jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, fault))
			continue
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading from the editor: %w", err)
		}
		switch m := message.(type) {
		case *jsonrpc2.Call:
			result, err := guarded(s.answer, m)
			s.send(jsonrpc2.NewResponse(m.ID(), result, err))
		case *jsonrpc2.Notification:
			if m.Method() == "exit" {
				return s.exit()
			}
			if _, err := guarded(s.note, m); err != nil {
				// A notification cannot be answered.
				notify(s, "window/logMessage", logParams{severityError, m.Method() + ": " + err.Error()})
			}
		default:
			if s.answered == s.asked {
				s.send(jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the message has no method")))
			} else {
				s.answered++ // the editor tells its user if it could not make an edit
			}
		}
	}
	return s.outErr
}

func decode(body []byte, err error) (jsonrpc2.Message, error) {
	switch {
	case err != nil:
		return nil, err
	case !json.Valid(body): // the library does not look inside the parameters
		return nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not JSON")
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the message is not a JSON-RPC 2.0 request")
	}
	return message, nil
}

func (s *server) exit() error {
	if s.stage != shutDown {
		return ErrNoShutdown
	}
	return nil
}

// guarded keeps a fault of ours in one message from ending the user's session.
func guarded(handle func(jsonrpc2.RequestMessage) ([]byte, error), m jsonrpc2.RequestMessage) (result []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.NewError(jsonrpc2.InternalError, "this is a bug in retrylint: "+safetext.Scrub(fmt.Sprint(cause)))
		}
	}()
	return handle(m)
}

func (s *server) answer(m jsonrpc2.RequestMessage) ([]byte, error) {
	switch {
	case s.stage == starting && m.Method() == "initialize":
		return call(s.initialize, m)
	case s.stage == starting:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case s.stage == shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "only exit may follow shutdown")
	}
	switch m.Method() {
	case "initialize":
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize may be sent only once")
	case "shutdown":
		s.stage = shutDown
		return []byte("null"), nil
	case "textDocument/codeAction":
		if s.takesActions {
			return call(s.quickFixes, m)
		}
		return call(s.fixCommands, m)
	case "workspace/executeCommand":
		return call(s.execute, m)
	case "textDocument/completion":
		return call(s.complete, m)
	case "textDocument/hover":
		return call(s.hover, m)
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

// note handles a notification. Those that are unknown or untimely are dropped, as the protocol asks.
func (s *server) note(m jsonrpc2.RequestMessage) ([]byte, error) {
	if s.stage != serving {
		return nil, nil
	}
	var update func(documentParams) error
	switch m.Method() {
	case "textDocument/didOpen":
		update = s.open
	case "textDocument/didChange":
		update = s.change
	case "textDocument/didClose":
		update = s.close
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
		s.publish("")
		return nil, nil
	default:
		return nil, nil
	}
	p, err := parameters[documentParams](m)
	if err == nil {
		err = update(p)
	}
	if err == nil {
		s.publish(p.TextDocument.URI)
	}
	return nil, err
}

func call[P, R any](method func(P) (R, error), m jsonrpc2.RequestMessage) ([]byte, error) {
	p, err := parameters[P](m)
	if err != nil {
		return nil, err
	}
	result, err := method(p)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func parameters[P any](m jsonrpc2.RequestMessage) (p P, err error) {
	err = json.Unmarshal(m.Params(), &p)
	if wrong, isTyped := errors.AsType[*json.UnmarshalTypeError](err); isTyped {
		return p, jsonrpc2.NewError(jsonrpc2.InvalidParams, cmp.Or(wrong.Field, "params")+" has the wrong type")
	}
	if err != nil {
		return p, missing("params")
	}
	return p, nil
}

func missing(field string) error {
	return jsonrpc2.NewError(jsonrpc2.InvalidParams, field+" is missing")
}

func (s *server) initialize(p initializeParams) (initializeResult, error) {
	s.stage, s.unit, s.markup = serving, inUTF16, plainText
	offered := p.Capabilities.General.PositionEncodings
	if i := slices.IndexFunc(offered, encoding.isKnown); i >= 0 {
		s.unit = offered[i]
	}
	if slices.Contains(p.Capabilities.TextDocument.Hover.ContentFormat, markdown) {
		s.markup = markdown
	}
	can := capabilities{PositionEncoding: s.unit, HoverProvider: true}
	// With whole texts, the next change makes up for a message that was refused.
	can.TextDocumentSync.OpenClose, can.TextDocumentSync.Change, can.TextDocumentSync.Save = true, syncWholeText, true
	can.CompletionProvider.TriggerCharacters = []string{`"`, "'"}
	s.takesActions = p.Capabilities.TextDocument.CodeAction.LiteralSupport != nil
	if s.takesCommands = !s.takesActions && p.Capabilities.Workspace.ApplyEdit; s.takesCommands {
		can.ExecuteCommandProvider.Commands = []string{fixCommand}
	}
	can.CodeActionProvider = s.takesActions || s.takesCommands
	return initializeResult{can, serverInfo{serverName, s.options.Version}}, nil
}

func notify[P logParams | publishParams](s *server, method string, p P) {
	params, _ := json.Marshal(p) // these types always encode
	s.send(jsonrpc2.NewNotification(method, params))
}

func (s *server) send(m jsonrpc2.Message) {
	body, err := jsonrpc2.EncodeMessage(m)
	if err == nil {
		_, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	s.outErr = cmp.Or(s.outErr, err)
}
