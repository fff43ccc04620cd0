package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
)

func TestComparisonFitsTheTerminal(t *testing.T) {
	t.Chdir(testkit.Path("docs", "examples"))
	c, err := config.Loader{}.LoadFile("old.json")
	if err != nil {
		t.Fatal(err)
	}
	comparison, err := compare.Faults(c, effective.Inputs{}, "latest", true)
	if err != nil {
		t.Fatal(err)
	}
	const columns = 70
	var out strings.Builder
	ComparisonView{All: true}.Write(page.Terminal(&out, paint.Palette{Columns: columns}), comparison)
	for line := range strings.Lines(out.String()) {
		if ansi.StringWidth(line) > columns {
			t.Errorf("too wide: %s", line)
		}
	}
}
