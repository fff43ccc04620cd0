package release

import (
	"strings"
	"testing"
)

func mustParse(t *testing.T, name string) Target {
	t.Helper()
	target, err := Parse(name, FromFlag)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestWhichReleaseAVersionBehavesLike(t *testing.T) {
	for name, like := range map[string]string{
		"v2026.7.1": "2026.7.1", "2026.7.1-2": "2026.7.1", "latest": newest().Version, "documented": "2026.7.1",
		"2026.5.7": "2026.5.2", "2026.6.32": "2026.6.11", "2026.6.40": "2026.6.35",
		"2026.7.1-beta.6": "2026.6.11", // not the maintenance line that sorts just before it
		"2026.7.2-beta.3": "2026.7.1", "2026.7.2-beta.4": "2026.8.1", "2026.7.2-beta.10": "2026.8.1",
		"2026.7.33": "2026.7.1", "2026.7.36": "2026.7.1",
		"2026.8.1-beta.1": "2026.8.1", "2026.8.2": "2026.8.1", "2099.1.1": newest().Version,
	} {
		if got, want := mustParse(t, name).Traits, mustParse(t, like).Traits; got != want {
			t.Errorf("%s has %v, and %s has %v", name, got.List(), like, want.List())
		}
	}
	if !mustParse(t, FirstRetired).Has(RefusesBlock) {
		t.Error("FirstRetired accepts the block")
	}
}

func TestEvidence(t *testing.T) {
	for _, tc := range []struct {
		name     string
		area     Area
		evidence Evidence
		outside  bool
	}{
		{"documented", Discord, "documented", false}, {"2026.7.1-2", Discord, "recorded", false},
		{"2026.8.1", Telegram, "recorded", false}, {"2026.9.1", Discord, "inferred", false}, {"2026.9.1-beta.1", Telegram, "inferred", false},
		{"2026.4.29", Config, "inferred", true}, {"2099.1.1", Config, "inferred", true},
	} {
		if got := mustParse(t, tc.name).Claim(tc.area); got.Evidence != tc.evidence || strings.Contains(got.Remark, "outside") != tc.outside {
			t.Errorf("%s: got %+v", tc.name, got)
		}
	}
}

func TestPastedVersions(t *testing.T) {
	for _, tc := range []struct {
		pasted, version, like string
		evidence              Evidence
	}{
		{"OpenClaw 2026.6.11 (e085fa1)", "2026.6.11", "2026.6.11", "recorded"},
		{"🦞 OpenClaw 2026.7.1-2 (0790d9f) — a motto\r\n", "2026.7.1-2", "2026.7.1", "recorded"},
		{"openclaw@latest", newest().Version, "latest", "recorded"},
		{"2026.6.11 (e085fa1)", "2026.6.11", "2026.6.11", "recorded"},
		{"2026.7.1-nova", "2026.7.1-nova", "2026.7.1", "inferred"},
		{"2026.7.1-my-openclaw.2", "2026.7.1-my-openclaw.2", "2026.7.1", "inferred"},
		{"2026.7.2-beta.4+7", "2026.7.2-beta.4+7", "2026.8.1", "inferred"},
	} {
		got := mustParse(t, tc.pasted)
		if got.Version != tc.version || got.Traits != mustParse(t, tc.like).Traits || got.Claim(Telegram).Evidence != tc.evidence {
			t.Errorf("%q gave %+v", tc.pasted, got.Claim(Telegram))
		}
	}
}

func TestUnreadableVersions(t *testing.T) {
	for _, name := range []string{
		"", "7.1", "2026.7", "2026.7.1.1", "2026.13.1", "2026.7.x", "2026.7.1-", "2026.7.1-beta.x", "2026.+7.1", "1.2.3", "OpenClaw",
		"2026.7.1 or 2026.8.1", "2026.7.1-no\x1bva",
	} {
		if target, err := Parse(name, FromFlag); err == nil {
			t.Errorf("%q gave %+v", name, target)
		}
	}
}

func TestASetHoldsTraitsPastTheFirstWord(t *testing.T) {
	set := Traits{}.With(67, 255)
	if set.Has(3) || !set.Has(67) || !set.Has(255) || set.Has(131) {
		t.Errorf("got %x", set.bits)
	}
}
