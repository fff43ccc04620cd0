package tables

import (
	"maps"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

var region = regexp.MustCompile(`(?s)<!-- table: (\S+) -->\n.*?<!-- end -->`)

func TestTheManualsTablesAreFresh(t *testing.T) {
	tables, err := All(testkit.Path())
	if err != nil {
		t.Fatal(err)
	}
	unused := maps.Clone(tables)
	pages, _ := filepath.Glob(testkit.Path("docs", "*.md"))
	for _, page := range pages {
		testkit.Golden(t, page, region.ReplaceAllStringFunc(testkit.Read(t, page), func(held string) string {
			name := region.FindStringSubmatch(held)[1]
			if tables[name] == nil {
				t.Fatalf("%s: no table is called %s", page, name)
			}
			delete(unused, name)
			return "<!-- table: " + name + " -->\n" + tables[name].Markdown() + "\n<!-- end -->"
		}))
	}
	for name := range unused {
		t.Errorf("no page shows the table %s", name)
	}
}
