package tables

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/dev/archive"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
)

// titles names the files in testdata/recorded for a reader. Any other goes by its own name.
var titles = map[string]string{
	"config": "Retry settings", "telegram": "Telegram sends", "discord": "Discord sends", "delivery": "Replies",
	"delivery-shapes": "Long, streamed, media and group replies", "delivery-slack": "Slack replies", "delivery-whatsapp": "WhatsApp replies",
	"models": "Model calls", "recovery": "Whole turns", "keys": "Whole configs", "upgrade-files": "Migrated configs",
	"starts": "Gateway starts",
}

// recordings counts the cases and results of each area.
func recordings(root string) (render.Table, error) {
	var areas []string
	for _, served := range release.All() {
		areas = append(areas, served.Recorded...)
	}
	slices.Sort(areas)
	table := render.Table{{"Area", "Cases", "Results", "Releases", "From", "To"}}
	for _, area := range slices.Compact(areas) {
		a, err := archive.Load(filepath.Join(root, archive.Dir, area+".jsonl"))
		if err != nil {
			return nil, err
		}
		results, releases := 0, a.Releases()
		for _, c := range a.Cases {
			results += len(c.Wants)
		}
		table.Add(cmp.Or(titles[area], area), strconv.Itoa(len(a.Cases)), strconv.Itoa(results), strconv.Itoa(len(releases)),
			releases[0], releases[len(releases)-1])
	}
	return table, nil
}
