package archive_test

import (
	"testing"

	"github.com/retrylint/retrylint/internal/dev/archive"
	"github.com/retrylint/retrylint/internal/dev/testkit"
)

func TestTheProductClaimsExactlyTheRecordingsHeld(t *testing.T) {
	index, err := archive.Index(testkit.Path(), nil)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, testkit.Path(archive.IndexFile), string(index))
}

func TestTheIndexFollowsTheArchivesAndKeepsBuilds(t *testing.T) {
	root := t.TempDir()
	testkit.Lay(t, root, map[string]string{
		archive.IndexFile:               `[{"version":"2026.9.9","build":"kept"},{"version":"2026.9.8","build":"gone"}]`,
		archive.Dir + "/telegram.jsonl": `{"releases":["2026.9.9","2026.10.1"]}`,
		archive.Dir + "/config.jsonl":   `{"releases":["2026.10.1"]}`,
		archive.Dir + "/dotenv.jsonl":   `{"id":"no release's"}`,
	})
	const want = `[
{"version":"2026.9.9","build":"kept","recorded":["telegram"]},
{"version":"2026.10.1","build":"new","recorded":["config","telegram"]}
]
`
	if got, err := archive.Index(root, map[string]string{"2026.10.1": "new"}); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
