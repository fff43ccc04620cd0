package lsp

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// publish checks again, and sends the diagnostics that have changed. Those of touched are sent in any case.
func (s *server) publish(touched string) {
	s.recheck()
	current := s.diagnostics()
	addresses := slices.AppendSeq(slices.Collect(maps.Keys(current)), maps.Keys(s.published))
	if touched != "" {
		addresses = append(addresses, touched)
	}
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		if address != touched && slices.Equal(current[address], s.published[address]) {
			continue
		}
		p := publishParams{URI: address, Diagnostics: append([]diagnostic{}, current[address]...)}
		if i := slices.IndexFunc(s.documents, func(d *document) bool { return d.uri == address }); i >= 0 {
			p.Version = &s.documents[i].version
		}
		notify(s, "textDocument/publishDiagnostics", p)
	}
	s.published = current
}

// diagnostics returns those of every file, open or not, by URI.
func (w *workspace) diagnostics() map[string][]diagnostic {
	type placed struct {
		uri string
		diagnostic
	}
	all, seen := map[string][]diagnostic{}, map[placed]bool{}
	add := func(address string, d diagnostic) {
		if !seen[placed{address, d}] { // two configs may include one file
			seen[placed{address, d}] = true
			all[address] = append(all[address], d)
		}
	}
	for _, r := range w.reviews {
		for _, f := range slices.Concat(r.Findings, errorsBehindIncludes(r)) {
			v := w.view(r, f.Span.File)
			add(v.uri, v.diagnostic(r, f))
		}
	}
	for _, d := range w.documents {
		for _, r := range d.reviews {
			if r.err == nil {
				continue
			}
			unchecked := diagnostic{Severity: severityError, Source: serverName, Message: "not checked: " + safetext.Escape(r.err.Error())}
			if errors.Is(r.err, errNoDirectory) {
				unchecked.Severity = severityInformation
			}
			add(d.uri, unchecked)
		}
	}
	return all
}

// diagnostic has only the finding's own words, and never a part of the source.
func (v view) diagnostic(r *review, f lint.Finding) diagnostic {
	d := diagnostic{
		Range: v.between(f.Span.Start, f.Span.End), Code: f.Rule(), Source: serverName, Message: strings.TrimSpace(f.Text + "\n" + f.Repair),
	}
	if r.Config.Root != nil && r.Target.Source == release.FromDefault {
		d.Message += "\n" + r.Target.Claim(release.Config).String()
	}
	switch f.Severity {
	case lint.Error:
		d.Severity = severityError
	case lint.Warning:
		d.Severity = severityWarning
	case lint.Note:
		d.Severity = severityInformation
	}
	return d
}

// errorsBehindIncludes marks each $include that leads to an error, so that a config that will not load never looks clean.
func errorsBehindIncludes(r *review) (marks []lint.Finding) {
	marked := map[*syntax.File]bool{}
	for _, f := range r.Findings {
		if file := f.Span.File; f.Severity == lint.Error && file != r.Config.Files[0] && !marked[file] {
			text := fmt.Sprintf("%s:%d: %s", safetext.Escape(filepath.Base(file.Name)), file.Position(f.Span.Start).Line, f.Text)
			marks = append(marks, lint.Finding{Item: item.Item{Topic: f.Topic, Severity: lint.Error, Text: text}, Span: file.IncludedBy})
			marked[file] = true
		}
	}
	return marks
}
