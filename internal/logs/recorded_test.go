package logs

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/fault"
)

func read(log io.Reader, found func(*Incident)) (Summary, error) {
	r := NewReader(time.Time{}, found)
	err := r.Read("log", log)
	return r.Close(time.Time{}), err
}

func readAll(tb testing.TB, log string) ([]*Incident, Summary) {
	tb.Helper()
	var incidents []*Incident
	summary, err := read(strings.NewReader(log), func(i *Incident) { incidents = append(incidents, i) })
	if err != nil {
		tb.Fatal(err)
	}
	return incidents, summary
}

func steps(i *Incident) []string {
	var steps []string
	for _, f := range i.Faults {
		steps = append(steps, f.String())
	}
	return steps
}

// agrees compares an incident with what the servers saw.
func agrees(got *Incident, want testkit.LoggedIncident) bool {
	failover, _, _ := strings.Cut(got.FailoverTo, "/")
	faults := want.Faults()
	switch {
	case string(got.Channel) != want.Channel || string(got.Outcome) != want.Logged():
		return false
	case got.Chat != "" && got.Chat != shortChat(strconv.Itoa(want.Chat)) || differ(failover, want.FailoverTo):
		return false
	case want.LogShows == "script":
		return slices.Equal(steps(got), faults)
	}
	last, truth := got.Faults[len(got.Faults)-1], strings.Split(faults[len(faults)-1], ":")[0]
	return last.Name() == truth || last.Guessed && slices.Contains(last.Alike, fault.Kind(truth))
}

func TestRecordedLogs(t *testing.T) {
	for _, c := range testkit.LogCases(t) {
		t.Run(c.ID, func(t *testing.T) {
			got, summary := readAll(t, c.Text)
			for _, want := range c.Want.Incidents {
				if want.LogShows == "nothing" {
					continue
				}
				i := slices.IndexFunc(got, func(i *Incident) bool { return agrees(i, want) })
				if i < 0 {
					t.Errorf("not found: %+v", want)
					continue
				}
				got = slices.Delete(got, i, i+1)
			}
			for _, extra := range got {
				t.Errorf("found: %+v", *extra)
			}
			if r := summary.Release; differ(r.Version, c.OpenClaw) || r.Eras != 0 && r.Eras&ErasOf(c.OpenClaw) == 0 {
				t.Errorf("release %+v, want %s", r, c.OpenClaw)
			}
			if want := c.Want.Refused; (summary.Refusal != nil) != (want != nil) {
				t.Errorf("refusal %+v, want %+v", summary.Refusal, want)
			} else if want != nil && want.Key != "" && !slices.Equal(summary.Refusal.Problems, []Problem{{want.Path, want.Key}}) {
				t.Errorf("problems %+v, want %+v", summary.Refusal.Problems, want)
			}
			if !IsLog(c.Text) {
				t.Error("not taken for a log")
			}
		})
	}
}

func brief(incidents []*Incident) string {
	var lines []string
	for _, i := range incidents {
		lines = append(lines, fmt.Sprint(i.Target(), " ", steps(i), " ", i.Outcome))
	}
	return strings.Join(lines, "; ")
}

func TestPrefixesAndEncodingsChangeNothing(t *testing.T) {
	changes := map[string]func(string) string{
		"journald": prefixed("Dec 26 07:00:00 host node[812]: "),
		"compose":  prefixed("gateway-1  | "),
		"quoted":   prefixed("> "),
		"CRLF":     eachLine(func(line string) string { return line + "\r" }),
		"BOM":      func(log string) string { return "\ufeff" + log },
		"UTF-16": func(log string) string {
			wide := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(log)) {
				wide = binary.LittleEndian.AppendUint16(wide, unit)
			}
			return string(wide)
		},
	}
	for _, c := range testkit.LogCases(t) {
		clean, cleanSummary := readAll(t, c.Text)
		for name, change := range changes {
			got, summary := readAll(t, change(c.Text))
			if brief(got) != brief(clean) || cleanSummary.Refusal != nil && !slices.Equal(summary.Refusal.Problems, cleanSummary.Refusal.Problems) {
				t.Errorf("%s, %s: got %s %+v, want %s", c.ID, name, brief(got), summary.Refusal, brief(clean))
			}
		}
	}
}

// The same excerpt on many days is also how a long log is made for the benchmark.
func TestTheSameNightAgainGivesItsIncidentsAgain(t *testing.T) {
	const times = 3
	for _, c := range testkit.LogCases(t) {
		once, summary := readAll(t, c.Text)
		if !summary.End.isDate || len(once) > 0 && once[0].Outcome == Parked {
			continue // nothing ends that entry of the queue, so the next copy continues it
		}
		got, _ := readAll(t, testkit.OnLaterDays(c.Text, times))
		if want := slices.Repeat(once, times); brief(got) != brief(want) {
			t.Errorf("%s: got %s\nwant %s", c.ID, brief(got), brief(want))
		}
	}
}

func TestConfigsAreNotLogs(t *testing.T) {
	paths, _ := filepath.Glob(testkit.Path("testdata", "inputs", "*.json*"))
	if len(paths) == 0 {
		t.Fatal("no inputs")
	}
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil && IsLog(string(text)) {
			t.Errorf("%s is taken for a log", path)
		}
	}
	if IsLog("// after [model-fetch] response provider=a model=b status=529\n{a:") {
		t.Error("a comment is taken for a log")
	}
}
