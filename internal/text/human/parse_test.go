package human_test

import (
	"testing"

	"github.com/retrylint/retrylint/internal/text/human"
)

func TestCountsAreDecimal(t *testing.T) {
	const refused = 0
	for text, want := range map[string]uint64{
		"010": 10, "0x10": 16, "10,000": 10_000, "1_000_000": 1_000_000, " +7 ": 7, //nolint:gocritic // the spaces are what is tested
		"1,5": refused, "0,500": refused, "1000,000": refused, "0x": refused, "1e3": refused, "-1": refused, "": refused, ",": refused,
		"2,000,000": refused,
	} {
		if got, err := human.ParseCount(text, 1, 1_000_000); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q: %d, %v", text, got, err)
		}
	}
}
