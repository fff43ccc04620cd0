package manual

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/output/report"
)

// Rules writes the reference of every rule.
func Rules(w io.Writer) error {
	fmt.Fprint(w, "| rule | severity | what |\n|---|---|---|\n")
	for _, r := range lint.Rules() {
		fmt.Fprintf(w, "| [%s](#%[1]s) | %s | %s |\n", r.Name, r.Severity, r.What)
	}
	fmt.Fprintln(w)
	for _, r := range lint.Rules() {
		if err := Rule(w, r); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}

// Rule explains one rule, with what it really says of its example.
func Rule(w io.Writer, r *lint.Rule) error {
	c, err := r.LoadExample()
	if err != nil {
		return err
	}
	target, err := r.ExampleTarget(c)
	if err != nil {
		return err
	}
	findings := slices.DeleteFunc(lint.Check(c, target, lint.Options{}), func(f lint.Finding) bool { return f.Rule() != r.Name })
	var output bytes.Buffer
	report.Findings(&output, report.Locate(findings, report.ConfigExcerpts), paint.Palette{})
	indent := func(text string) string {
		return strings.ReplaceAll("    "+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    "), "\n    \n", "\n\n")
	}
	example := indent(r.Example)
	if r.ExampleSettings != "" {
		example = "In `" + lint.ExampleSettingsPath + "`:\n\n" + indent(r.ExampleSettings)
	}
	on := ""
	if r.ExampleOn != "" {
		on = ", on " + r.ExampleOn
	}
	fmt.Fprintf(w, "## %s\n\nWhat (%s): %s\n\nWhy: %s\n\nExample%s:\n\n%s\n\nIt gives:\n\n%s\n\nFix: %s\n",
		r.Name, r.Severity, r.What, r.Why, on, example, indent(output.String()), r.Repair)
	return nil
}
