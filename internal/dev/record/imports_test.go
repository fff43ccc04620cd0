//go:build dev

package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

// No test runs the recorders, so a change to one that breaks another would otherwise show only at the next release.
func TestTheRecordersImportOnlyWhatIsExported(t *testing.T) {
	paths, _ := filepath.Glob(testkit.Path("testdata", "recorder", "*.mjs"))
	imports, checked := regexp.MustCompile(`(?m)^import \{([^}]*)\} from "\./(.*)";`), 0
	for _, path := range paths {
		for _, match := range imports.FindAllStringSubmatch(testkit.Read(t, path), -1) {
			source := testkit.Read(t, testkit.Path("testdata", "recorder", match[2]))
			for entry := range strings.SplitSeq(strings.Trim(match[1], ", \n"), ",") {
				name := strings.Fields(entry)[0]
				exports := regexp.MustCompile(`(?m)^export (?:(?:async )?function\*? |const |let |class |(?:const )?\{[^}]*\b)` + name + `\b`)
				if checked++; !exports.MatchString(source) {
					t.Errorf("%s imports %s, which %s does not export", filepath.Base(path), name, match[2])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no imports were found")
	}
}
