package tables

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/archive"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
)

// titles names the files in testdata/recorded for a reader. Any other goes by its own name.
var titles = map[string]string{
	"config": "Retry settings", "telegram": "Telegram sends", "discord": "Discord sends", "delivery": "Replies",
	"delivery-shapes":         "Long, streamed, media and group replies on Telegram",
	"delivery-discord-shapes": "Long, streamed, media and group replies on Discord",
	"chains":                  "Agents' models",
	"delivery-slack":          "Slack replies", "delivery-whatsapp": "WhatsApp replies",
	"models": "Model calls", "recovery": "Whole turns", "keys": "Whole configs", "upgrade-files": "Migrated configs",
	"starts": "Gateway starts",
}

// recordings counts the cases and results of each area.
func recordings(root string) (Table, error) {
	table := Table{{"Area", "Cases", "Results", "Releases", "From", "To"}}
	for _, area := range areas() {
		a, err := archive.Load(filepath.Join(root, archive.Dir, area+".jsonl"))
		if err != nil {
			return nil, err
		}
		results, releases := 0, a.Releases()
		for _, c := range a.Cases {
			results += len(c.Wants)
		}
		table = append(table, []string{
			cmp.Or(titles[area], area), strconv.Itoa(len(a.Cases)), strconv.Itoa(results), strconv.Itoa(len(releases)),
			releases[0], releases[len(releases)-1],
		})
	}
	return table, nil
}

func areas() (names []string) {
	for _, served := range release.All() {
		names = append(names, served.Recorded...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// coverage names the releases that are recorded in each area.
func coverage() Table {
	table := Table{{"Area", "Releases"}}
	add := func(title string, isHeld func(release.Served) bool) {
		table = append(table, []string{title, ranges(isHeld)})
	}
	for _, area := range areas() {
		add(cmp.Or(titles[area], area), func(s release.Served) bool { return slices.Contains(s.Recorded, area) })
	}
	add("Tables of keys", func(s release.Served) bool {
		return slices.ContainsFunc(keys.Recorded(), func(t *keys.Table) bool { return t.Release == s.Version && t.Exact })
	})
	add("The start-up migration", func(s release.Served) bool { return fates.Release(s.Version).IsRecorded() })
	return table
}

// ranges names the releases that are held, as in "2026.7.1; 2026.9.5 and 2026.9.6".
func ranges(isHeld func(release.Served) bool) string {
	var named, run []string
	all := release.All()
	for i, s := range all {
		if !isHeld(s) {
			continue
		}
		run = append(run, s.Version)
		if i == len(all)-1 || !isHeld(all[i+1]) {
			named, run = append(named, render.ReleaseRange(run)), nil
		}
	}
	return strings.Join(named, "; ")
}
