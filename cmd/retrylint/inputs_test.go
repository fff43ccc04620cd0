package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

// expectedRows holds, for each input, its name, what to tell the user, and the
// real verdict of 2026.7.1 and, for some, of 2026.9.6.
func expectedRows(t *testing.T) [][]string {
	t.Helper()
	var rows [][]string
	for _, table := range []string{"expected.tsv", "expected-more.tsv"} {
		_, body, _ := strings.Cut(testkit.Read(t, testkit.Path("testdata", "inputs", table)), "\n")
		for line := range strings.Lines(body) {
			rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
		}
	}
	return rows
}

// No golden holds this, so UPDATE=1 cannot bless a wrong exit status.
func TestInputsGetTheRealVerdict(t *testing.T) {
	refusedForAnotherKey := []string{"21", "29", "34"}
	for _, row := range expectedRows(t) {
		file := row[0]
		for i, verdict := range row[2:] {
			if verdict == "-" { // no config
				continue
			}
			for _, whole := range []bool{false, true} {
				want := 0
				if verdict == "invalid" && (whole || !slices.Contains(refusedForAnotherKey, file[:2])) {
					want = 1
				}
				args := []string{"check", fmt.Sprint("--whole=", whole), "--openclaw", []string{"2026.7.1", "2026.9.6"}[i], file}
				if output, status := run(t, testkit.Path("testdata", "inputs"), args...); status != want {
					t.Errorf("%v is %s, but the exit status is %d:\n%s", args, verdict, status, output)
				}
			}
		}
	}
}

// The goldens are model-labelled: each was read against its expected row.
func TestInputsGetTheirGoldens(t *testing.T) {
	const channel = " --channel telegram --config FILE"
	more := map[string][]string{
		"01": {"policy" + channel},
		"03": {"policy --openclaw 2026.7.1" + channel, "check --openclaw 2026.9.6 FILE"},
		"05": {"check --openclaw 2026.5.2 FILE", "simulate --openclaw 2026.7.1 --config FILE 429:retry_after=8"},
		"10": {"policy" + channel},
		"19": {"policy --channel openai --config FILE"},
		"20": {"check --openclaw 2026.9.6 FILE"},
		"28": {"check --openclaw 2026.9.6 FILE"},
		"29": {"check --openclaw 2026.9.6 FILE", "check --whole=false --openclaw 2026.9.6 FILE"},
		"30": {"check --openclaw 2026.9.6 FILE"},
		"34": {"check --whole=false FILE"},
		"41": {"check --openclaw 2026.9.6 FILE"},
	}
	dir := testkit.Path("testdata", "inputs")
	for _, row := range expectedRows(t) {
		file := row[0]
		var transcript strings.Builder
		commands := append([]string{"check FILE", "check --openclaw 2026.7.1 FILE"}, more[file[:2]]...)
		if strings.HasSuffix(file, ".test.json5") {
			commands = []string{"test FILE"}
		}
		for _, command := range commands {
			command = strings.ReplaceAll(command, "FILE", file)
			output, status := run(t, dir, strings.Fields(command)...)
			fmt.Fprintf(&transcript, "$ retrylint %s\n%s(exit %d)\n\n", command, output, status)
		}
		testkit.Golden(t, testkit.Path("testdata", "golden", "inputs", file[:2]+".txt"), transcript.String())
	}
}

// The model runtimes of inputs 44 to 47 are for the simulator's tests.
func TestInputsAreToldWhatStopsThem(t *testing.T) {
	for _, tc := range []struct {
		command string
		status  int
		told    []string
	}{
		{"check 42-no-gateway-mode.json", 0, []string{"may not start", "gateway has no mode", "--allow-unconfigured"}},
		{"check 43-secret-ref-unset.json", 0, []string{"may not start", "comes from GATEWAY_TOKEN_NOT_SET"}},
		{"simulate --operation run 529 --config 44-runtime-codex.json", 0, []string{"inferred", "nothing is proved of codex"}},
		{"simulate --operation run 529 --config 45-runtime-claude-cli.json", 0, []string{"inferred", "nothing is proved of claude-cli"}},
		{"simulate --operation run 529 --config 46-model-from-variable.json", 0, []string{"inferred", "BOT_MODEL", "is not set here"}},
		{"simulate --operation run 529 --config 47-no-model.json", 0, []string{"openai run"}},
		{"check 48-mcp-timeouts.json", 1, []string{"one.timeout is refused", "requestTimeoutMs", "one.connectTimeout", "connectionTimeoutMs"}},
		{"check 49-mcp-url-unset.json", 0, []string{"may not start", "URL, but comes from MCP_URL_NOT_SET"}},
		{"check 50-agent-singular.json", 1, []string{"it belongs at agents.defaults"}},
		{"check 51-streaming-string.json", 1, []string{"channels.telegram.streaming must be an object", "--fix moves it"}},
		{"compare --config 42-no-gateway-mode.json", 0, []string{"may not start", "gateway has no mode"}},
	} {
		output, status := run(t, testkit.Path("testdata", "inputs"), strings.Fields(tc.command+" --openclaw 2026.9.6")...)
		words := strings.Join(strings.Fields(output), " ")
		if status != tc.status || slices.ContainsFunc(tc.told, func(phrase string) bool { return !strings.Contains(words, phrase) }) {
			t.Errorf("%s: want status %d and %q; got %d:\n%s", tc.command, tc.status, tc.told, status, output)
		}
	}
}
