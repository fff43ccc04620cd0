package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

func runForJSON[T any](t *testing.T, args ...string) T {
	t.Helper()
	var out, problems bytes.Buffer
	var result T
	status := Main(append(args, "--format", "json"), nil, &out, &problems)
	if err := json.Unmarshal(out.Bytes(), &result); err != nil || status != 0 {
		t.Fatalf("%v: exit status %d, %v: %s", args, status, err, &problems)
	}
	return result
}

type explained struct {
	Channel, Outcome, Script, Command string
	Reproduces                        bool
}

type replayed struct {
	Outcome  string
	Requests []struct {
		Answer, Target string
		OK             bool
	}
}

// The printed command is run as a user would, and compared with what the servers saw, not with what explain believes.
func TestReplaysDoWhatTheGatewayDid(t *testing.T) {
	t.Chdir(testkit.Path("testdata", "logs"))
	checked := 0
	for _, c := range testkit.LogCases(t) {
		config := "gateway-9.6/openclaw.json"
		if c.OpenClaw == "2026.7.1" {
			config = "gateway-7.1/openclaw.json"
		}
		for _, flags := range [][]string{{"--config", config, "--openclaw", c.OpenClaw}, {"--no-config"}} {
			found := runForJSON[struct{ Incidents []explained }](t, append([]string{"explain", c.File}, flags...)...).Incidents
			for _, want := range c.Want.Incidents {
				if want.LogShows == "nothing" || want.Outcome == "unknown" || want.Outcome == "parked" || want.Script == "" {
					continue
				}
				checked++
				if !slices.ContainsFunc(found, func(got explained) bool { return got.Channel == want.Channel && replays(t, got, want) }) {
					t.Errorf("%s %v: nothing replays %+v in %+v", c.ID, flags, want, found)
				}
			}
			for _, got := range found {
				isAmended := strings.Contains(got.Command, "--fallback") || strings.Contains(got.Command, "--max-retries")
				if isAmended && flags[0] == "--config" {
					t.Errorf("%s: the gateway's own config needs no flags: %s", c.ID, got.Command)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no incident was checked")
	}
}

func replays(t *testing.T, got explained, want testkit.LoggedIncident) bool {
	t.Helper()
	replay := runForJSON[replayed](t, strings.Fields(got.Command)[1:]...)
	if want.Channel == "telegram" {
		return got.Reproduces && replay.Outcome == want.Outcome
	}
	var faults []string
	outcome, next := "failed", ""
	for _, r := range replay.Requests {
		provider, _, _ := strings.Cut(r.Target, "/")
		switch {
		case provider != want.Channel && len(faults) > 0:
			next = provider
		case provider != want.Channel:
		case r.OK:
			outcome = "delivered"
		default:
			faults = append(faults, r.Answer)
		}
	}
	sameFaults := slices.Equal(faults, want.Faults()) || want.LogShows == "kind" && len(faults) == len(want.Faults())
	return got.Reproduces && sameFaults && outcome == want.Outcome && next == want.FailoverTo
}

// BenchmarkExplain reads 100 MB of the log file's form, with an incident in every 10 KB.
func BenchmarkExplain(b *testing.B) {
	var once []byte
	for _, c := range testkit.LogCases(b) {
		if c.Form == "file" {
			once = append(once, c.Text...)
		}
	}
	log := []byte(testkit.OnLaterDays(string(once), 100e6/len(once)))
	for _, format := range []string{"text", "json"} {
		b.Run(format, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				args := []string{"explain", "--no-config", "--format", format, "-"}
				if status := Main(args, bytes.NewReader(log), io.Discard, io.Discard); status != 0 {
					b.Fatal("exit status", status)
				}
			}
		})
	}
}
