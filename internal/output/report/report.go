// Package report writes findings and diffs, for people and for CI, with no token in them.
package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// File is the result of checking one config. It holds none of the config's text but the excerpts.
type File struct {
	Name     string        `json:"file"`
	OpenClaw release.Claim `json:"openclaw"`
	Verdict  lint.Verdict  `json:"verdict,omitempty"`
	Fixed    int           `json:"fixed,omitempty"`
	// Whole says that every key was checked. If not, WholeErrors counts what that would add.
	Whole       bool `json:"whole,omitempty"`
	WholeErrors int  `json:"whole_errors,omitempty"`
	// LatestRefusesBlock says that no release is known, and that the newest would refuse the file's retry block.
	LatestRefusesBlock bool      `json:"latest_refuses_block,omitempty"`
	Findings           []Finding `json:"-"`
	// InForce, if set, is shown after a result with no error.
	InForce []string `json:"-"`

	isUnloaded  bool // it has an error of syntax or in an include
	skipsKeys   bool // a user's schema could be followed only in part
	runsGateway bool // the config has a gateway.mode
	comments    int  // how many a migration would erase
}

// NewFile returns what is to be told of a config that was checked, after that many of its findings were fixed.
func NewFile(r check.Result, fixed int, excerpts Excerpts) File {
	return File{
		Name: r.Config.Name(), OpenClaw: r.Claim(), Verdict: r.Verdict(), Fixed: fixed, Findings: Locate(r.Findings, excerpts),
		Whole: r.IsWhole(), WholeErrors: r.OtherErrors, LatestRefusesBlock: r.LatestRefusesBlock(),
		isUnloaded: r.Config.Root == nil, skipsKeys: len(r.Table.Skipped) > 0,
		runsGateway: r.Config.Root.Get("gateway", "mode") != nil, comments: len(r.Config.Files[0].Comments),
	}
}

// Finding is a [lint.Finding] with its place worked out.
type Finding struct {
	Rule      string        `json:"rule"`
	Severity  lint.Severity `json:"severity"`
	Message   string        `json:"message"`
	Help      string        `json:"help"`
	Path      string        `json:"path"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Column    int           `json:"column"`
	EndLine   int           `json:"end_line"`
	EndColumn int           `json:"end_column"`
	// Fix is safe, unsafe or absent.
	Fix string `json:"fix,omitempty"`
	// Edits make the fix. They are left out if one would print a comment, or what could be a token.
	Edits []Edit `json:"edits,omitempty"`

	fixDoes string
	excerpt excerpt
	alike   []string // the lines of the findings that this one stands for in text
}

// excerpt is a source line, split around what is underlined.
type excerpt struct{ before, at, after string }

// Excerpts says what kind of file the findings are in, and so how its lines are masked.
type Excerpts int

// The kinds of excerpt.
const (
	NoExcerpts Excerpts = iota
	ConfigExcerpts
	ExpectationExcerpts
)

func (e Excerpts) mask(f *syntax.File) *safetext.Mask {
	if e == ExpectationExcerpts {
		return safetext.NewExpectationMask(f.Text)
	}
	return configMask(f, nil)
}

// Locate places findings, and takes their excerpts.
func Locate(findings []lint.Finding, excerpts Excerpts) []Finding {
	masks := map[*syntax.File]*safetext.Mask{}
	located := make([]Finding, len(findings))
	for i, f := range findings {
		file := f.Span.File
		start, end := file.Position(f.Span.Start), file.Position(f.Span.End)
		if strings.HasPrefix(f.Span.Text(), "\n") {
			end = syntax.Position{Line: start.Line, Column: start.Column + 1}
		}
		located[i] = Finding{
			Rule: f.Rule(), Severity: f.Severity, Message: f.Text, Help: f.Repair, Path: safetext.Path(f.Path),
			File: file.Name, Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column,
		}
		if f.Fix != nil {
			located[i].Fix, located[i].fixDoes = "safe", f.Fix.Does
			located[i].Edits = printableEdits(f)
			if f.Fix.Unsafe {
				located[i].Fix = "unsafe"
			}
		}
		if excerpts != NoExcerpts && !f.Private {
			if masks[file] == nil {
				masks[file] = excerpts.mask(file)
			}
			located[i].excerpt = takeExcerpt(f.Span, masks[file])
		}
	}
	return located
}

// takeExcerpt shows only a window of a long line, so that output stays in step with the findings.
func takeExcerpt(span syntax.Span, mask *safetext.Mask) excerpt {
	const longLine, lead, tail = 160, 50, 80
	text := span.File.Text
	_, lineStart, lineEnd := span.File.Line(span.Start)
	from, to := lineStart, lineEnd
	if lineEnd-lineStart > longLine {
		from, to = max(from, span.Start-lead), min(to, span.Start+tail)
		for n := 0; n < utf8.UTFMax && from > lineStart && !utf8.RuneStart(text[from]); n++ {
			from--
		}
		for n := 0; n < utf8.UTFMax && to < lineEnd && !utf8.RuneStart(text[to]); n++ {
			to++
		}
	}
	if strings.Contains(text[from:to], "\x00") {
		return excerpt{} // UTF-16, or not text at all
	}
	start, end := mask.Widen(span.Start, span.End)
	start, end = min(max(start, from), to), min(max(end, from), to)
	show := func(start, end int) string { return strings.ReplaceAll(mask.Show(start, end), "\t", "    ") }
	e := excerpt{show(from, start), show(start, end), show(end, to)}
	if from > lineStart {
		e.before = "…" + e.before
	}
	if to < lineEnd {
		e.after += "…"
	}
	return e
}

// Count returns how many findings of the files have that severity.
func Count(files []File, severity lint.Severity) (n int) {
	for _, file := range files {
		for _, f := range file.Findings {
			if f.Severity == severity {
				n++
			}
		}
	}
	return n
}

// scope is what a clean result does and does not promise.
func scope(files []File) string {
	switch {
	case slices.ContainsFunc(files, func(f File) bool { return f.isUnloaded }):
		return "No key of a file is checked until it loads."
	case len(files) > 0 && files[0].skipsKeys:
		return "The keys in the skipped parts of your schema were not checked."
	case len(files) > 0 && files[0].Whole:
		return "Every key was checked, as far as the file alone can show."
	}
	return "Only syntax, includes and retry settings were checked."
}
