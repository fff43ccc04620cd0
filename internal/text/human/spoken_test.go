package human_test

import (
	"testing"

	"github.com/retrylint/retrylint/internal/text/human"
)

func TestSpokenFiguresRoundTheSafeWay(t *testing.T) {
	for _, tc := range [][2]string{
		{human.Spoken(119_999), "119.999 s"},
		{human.Spoken(770_400), "12 min 50 s"},
		{human.Spoken(3_599_600), "1 h"},
		{human.SpokenRange(767_900, 771_001), "12 min 47 s to 12 min 52 s"},
		{human.SpokenRange(120_000, 180_000), "2–3 min"},
		{human.SpokenRange(150_000, 210_000), "2 min 30 s to 3 min 30 s"},
		{human.BriefAtMost(1499), "1.4 s"},
		{human.BriefAtLeast(119_901), "2 min"},
		{human.BriefRange(60_001, 89_901), "60–90 s"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %s, want %s", tc[0], tc[1])
		}
	}
}
