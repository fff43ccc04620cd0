package lsp

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// quickFixes returns the fixes of the findings on the lines of a range, the safe ones first.
func (s *server) quickFixes(p documentParams) ([]codeAction, error) {
	d, err := s.document(p)
	if err != nil {
		return nil, err
	}
	if p.Range == nil {
		return nil, missing("range")
	}
	start, end, err := d.offsets(*p.Range)
	if err != nil {
		return nil, err
	}
	safe, unsafe := []codeAction{}, []codeAction{}
	if len(p.Context.Only) > 0 && !slices.Contains(p.Context.Only, quickFix) {
		return safe, nil
	}
	s.publish("") // a fix may edit a file that has changed on the disk
	asked := d.between(start, end)
	for _, r := range d.reviews {
		// A fix that two configs ask for is offered once.
		earlier := slices.Concat(safe, unsafe)
		for _, f := range r.Findings {
			if f.Fix == nil || len(f.Fix.Edits) == 0 {
				continue
			}
			v := s.view(r, f.Span.File)
			at := v.between(f.Span.Start, f.Span.End)
			if v.uri != d.uri || at.End.Line < asked.Start.Line || at.Start.Line > asked.End.Line {
				continue
			}
			switch action := s.action(r, f); {
			case slices.ContainsFunc(earlier, func(other codeAction) bool { return reflect.DeepEqual(other.Edit, action.Edit) }):
			case !r.Allows(f.Fix.Edits):
			case f.Fix.Unsafe:
				unsafe = append(unsafe, action)
			default:
				safe = append(safe, action)
			}
		}
	}
	return append(safe, unsafe...), nil
}

// fixCommands is quickFixes for an editor that has no codeActionLiteralSupport.
func (s *server) fixCommands(p documentParams) ([]command, error) {
	actions, err := s.quickFixes(p)
	commands := []command{}
	for _, action := range actions {
		if s.takesCommands {
			commands = append(commands, command{action.Title, fixCommand, []workspaceEdit{action.Edit}})
		}
	}
	return commands, err
}

// execute asks the editor to make the edit of a command. Its result is null.
func (s *server) execute(c command) (*struct{}, error) {
	if !s.takesCommands || c.Command != fixCommand || len(c.Arguments) != 1 {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the command is not one that textDocument/codeAction gave")
	}
	params, err := json.Marshal(applyEditParams{c.Arguments[0]})
	if err == nil {
		s.asked++
		s.send(jsonrpc2.NewCall(jsonrpc2.NewNumberID(s.asked), "workspace/applyEdit", params))
	}
	return nil, err
}

func (w *workspace) action(r *review, f lint.Finding) codeAction {
	subject := f.Rule()
	if len(f.Path) > 0 {
		subject = safetext.Key(f.Path[len(f.Path)-1])
	}
	kind := "Fix"
	if f.Fix.Unsafe {
		kind = "Unsafe fix"
	}
	action := codeAction{
		Title: fmt.Sprintf("%s for %s: %s", kind, subject, f.Fix.Does), Kind: quickFix, IsPreferred: !f.Fix.Unsafe,
		Diagnostics: []diagnostic{w.view(r, f.Span.File).diagnostic(r, f)},
	}
	action.Edit.Changes = map[string][]textEdit{}
	planned, _ := edit.Plan(f.Fix.Edits) // the protocol forbids an overlap
	for file, edits := range planned {
		v := w.view(r, file)
		for _, e := range edits {
			action.Edit.Changes[v.uri] = append(action.Edit.Changes[v.uri], textEdit{v.between(e.Span.Start, e.Span.End), e.Text})
		}
	}
	return action
}
