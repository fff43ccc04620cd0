package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// The escapes of GitHub's workflow commands.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub writes findings as GitHub Actions annotations, then the verdict.
func GitHub(w io.Writer, files []File) {
	commands := map[lint.Severity]string{lint.Error: "error", lint.Warning: "warning", lint.Note: "notice"}
	for _, file := range files {
		for _, f := range file.Findings {
			place := fmt.Sprintf("line=%d,endLine=%d", f.Line, f.EndLine)
			if f.Line == f.EndLine { // GitHub takes columns only then
				place += fmt.Sprintf(",col=%d,endColumn=%d", f.Column, f.EndColumn)
			}
			fmt.Fprintf(w, "::%s file=%s,%s,title=retrylint %s::%s\n", commands[f.Severity],
				commandProperty.Replace(safetext.Escape(filepath.ToSlash(f.File))), place, f.Rule, commandData.Replace(f.fullText()))
		}
	}
	p := page.Terminal(w, paint.Palette{})
	verdicts(p, files)
	summary(p, files)
}

func (f Finding) fullText() string {
	if f.Help == "" {
		return f.Message
	}
	return f.Message + "\nhelp: " + f.Help
}
