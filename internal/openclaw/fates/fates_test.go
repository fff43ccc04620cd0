package fates

import (
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

func TestEveryLineDecodes(t *testing.T) {
	for _, rows := range alone().bySection {
		for _, lazy := range rows {
			row := lazy.decode()
			if hasDestination := row.Fate == Moved || row.Fate == Converted; hasDestination != (row.To != "") {
				t.Errorf("a fate and its destination disagree: %+v", row)
			}
		}
	}
	for _, rows := range beside().bySection {
		for _, lazy := range rows {
			if row := lazy.decode(); !row.Then.Outweighs(AsAlone) || len(row.Beside) == 0 {
				t.Errorf("it names no outcome or no neighbour: %+v", row)
			}
		}
	}
}

func BenchmarkFirstLookUp(b *testing.B) {
	for b.Loop() {
		for range readTable(aloneText).at("2026.9.6", []string{"meta", "lastTouchedAt"}) {
			continue
		}
	}
}

func TestEveryReleaseWasStarted(t *testing.T) {
	for _, r := range Recorded() {
		for _, s := range []Situation{Core, Telegram, StuckKey, NoDefaultAgent} {
			if outcome, _ := r.In(s); outcome.Gateway == "" {
				t.Errorf("%s has no start for %s", r, s)
			}
		}
	}
}

func TestOf(t *testing.T) {
	for _, c := range []struct {
		release     Release
		path, value string
		fate        Fate
		to          string
	}{
		{"2026.9.6", "meta.lastTouchedAt", "1", Dropped, ""},
		{"2026.9.6", "meta.lastTouchedAtt", "1", Unknown, ""},
		{"2026.9.6", "env.REGION", "'north'", Moved, "env.vars.REGION"},
		{"2026.9.6", "messages.tts.providers.acme.apiKey.id", "'KEY'", Moved, "tts.providers.acme.apiKey.id"},
		{"2026.9.6", "gateway.reload.mode", "'hot'", Converted, "gateway.reload.mode"},
		{"2026.9.6", "gateway.reload.mode", "'warm'", Unknown, ""},
		{"2026.9.6", "tools.web.x_search.enabled", "true", Stuck, ""},
		{"2026.9.6", "tools.codeMode.languages", "['javascript']", Dropped, ""},
		{"2026.8.1", "tools.codeMode.languages", "['javascript']", Unknown, ""}, // it still has the key
		{"2026.9.7", "meta.lastTouchedAt", "1", Unknown, ""},
	} {
		f, _ := syntax.Parse(&syntax.File{Text: c.value})
		path := strings.Split(c.path, ".")
		row := c.release.Of(path, f.Root)
		if to := strings.Join(row.Destination(path), "."); row.Fate != c.fate || to != c.to {
			t.Errorf("%s: %s on %s is %s to %q, want %s to %q", c.path, c.value, c.release, row.Fate, to, c.fate, c.to)
		}
	}
}

func TestOnlyAReleasesOwnNeighboursMakeAMoveSafe(t *testing.T) {
	f, _ := syntax.Parse(&syntax.File{Text: "90"})
	for _, r := range Recorded() {
		want := Neighbour{Path: "session.reset", Then: Other}
		if slices.Contains(beside().releases, r) {
			want.Then = Bare
		}
		if got := r.Neighbours([]string{"session", "idleMinutes"}, f.Root); !slices.Contains(got, want) {
			t.Errorf("%s has %v", r, got)
		}
	}
}
