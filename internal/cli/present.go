package cli

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/report"
)

// present writes a result as JSON, Markdown or text, unless there was an error in getting it.
func present[T any](a *app, format string, result T, err error, write func(page.Page, T)) error {
	switch {
	case err != nil:
		return err
	case format == "json":
		return report.Encode(a.out, result)
	case format == "markdown":
		write(page.Markdown(a.out), result)
	default:
		write(page.Terminal(a.out, a.ink), result)
	}
	return nil
}

func (a *app) writeReport(files []report.File, format string) error {
	switch format {
	case "json":
		return report.JSON(a.out, files)
	case "sarif":
		return report.SARIF(a.out, files, version())
	case "github":
		report.GitHub(a.out, files)
	default:
		report.Text(a.out, files, a.ink)
	}
	return nil
}

func (a *app) writeDiffs(changes []edit.Change) (anyMasked bool) {
	diff, masked := report.Diff(changes...)
	fmt.Fprint(a.out, report.PaintDiff(diff, a.ink))
	return masked
}
