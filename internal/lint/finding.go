package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Severity is how much a finding matters.
type Severity = item.Severity

// The severities.
const (
	Error   = item.Error   // the target refuses to load the file
	Warning = item.Warning // it loads, but does not do what its author evidently meant
	Note    = item.Note    // worth knowing
)

// Finding is an item about a place in a config. Its topic is the name of its rule.
type Finding struct {
	item.Item
	Path []string
	Span syntax.Span
	Fix  *Fix
	// Private says that not even a masked excerpt of the source may be shown.
	Private bool

	aboutRetries bool // [Options.RetryOnly] keeps it, though its rule can be about any key
	mayStop      bool // a warning that may keep the gateway from starting
}

// Rule returns the name of the rule that f breaks.
func (f Finding) Rule() string { return string(f.Topic) }

// Placed returns f's item with its kind, its line, and the command that fixes it.
func (f Finding) Placed() item.Item {
	it := f.Item
	it.Kind = item.Start
	it.File, it.Line = safetext.Escape(f.Span.File.Name), f.Span.File.Position(f.Span.Start).Line
	if f.Rule() == ruleUpgradeRemovesBlock {
		it.Kind = item.Upgrade
	}
	if f.Fix != nil {
		it.Command = "retrylint check --fix"
		if f.Fix.Unsafe {
			it.Command += " --unsafe-fixes"
		}
	}
	return it
}

// at starts a finding about the text at span, which path leads to.
func at(span syntax.Span, path []string, text, repair string) Finding {
	return Finding{Item: item.Item{Text: text, Repair: repair}, Span: span, Path: path}
}

// under returns f as a finding of the named rule.
func (f Finding) under(rule string, severity Severity) Finding {
	f.Topic, f.Severity = item.Topic(rule), severity
	return f
}

// with returns f with a fix.
func (f Finding) with(fix *Fix) Finding {
	f.Fix = fix
	return f
}

// Fix is a repair that can be applied.
type Fix struct {
	// Does completes "--fix ...", as in "renames it".
	Does string
	// Unsafe marks a fix that guesses, drops tuning, or changes what a loadable config does.
	Unsafe bool
	// Removes marks a fix that only deletes.
	Removes bool
	Edits   []edit.Edit
}

func fix(does string, unsafe bool, edits ...edit.Edit) *Fix {
	return &Fix{Does: does, Unsafe: unsafe, Edits: edits}
}

func removal(m *syntax.Member, unsafe bool) *Fix {
	return &Fix{Does: "removes it", Unsafe: unsafe, Removes: true, Edits: edit.Drop(m.KeySpan)}
}

func rewrite(value *syntax.Node, text string, unsafe bool) *Fix {
	return fix("writes "+text, unsafe, edit.Replace(value.Span, text))
}

// Has reports whether any finding has that severity.
func Has(findings []Finding, severity Severity) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == severity })
}
