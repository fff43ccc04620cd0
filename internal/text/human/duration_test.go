package human_test

import (
	"testing"

	"github.com/retrylint/retrylint/internal/text/human"
)

func TestDurationsAreReadByWholeUnitWords(t *testing.T) {
	for text, want := range map[string]int64{
		"400": 400, " 0 ": 0, "400ms": 400, "400 msec": 400, "2s": 2000, "2 Secs": 2000, "1 second": 1000, ".5s": 500,
		"5m": 300_000, "5min": 300_000, "5mins": 300_000, "2 mins": 120_000, "1.5 minutes": 90_000, "1m30s": 90_000, "1 hr 30 min": 5_400_000,
	} {
		if got, err := human.ParseMs(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "s", "-1", "-1s", "1.5", "0.5ms", "1 500", "1 5s", "1,5s", "5m s", "5minsec", "5 m ins", "5mss", "1m30", "5mo", "1e3s", "1m+1s",
		"9999999h",
	} {
		if got, err := human.ParseMs(text); err == nil {
			t.Errorf("%q was read as %d ms", text, got)
		}
	}
}
