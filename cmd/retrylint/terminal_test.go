//go:build unix

package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

// onSilentTerminal runs binary on a terminal that answers no query. Once
// the output holds cue, it types keys.
func onSilentTerminal(t *testing.T, binary string, env []string, cue, keys string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Env = testkit.Path("docs", "examples"), append([]string{"TERM=xterm-256color", "HOME=" + t.TempDir()}, env...)
	dependOn(t, cmd.Dir)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var screen strings.Builder
	for chunk := make([]byte, 4096); ; {
		n, err := terminal.Read(chunk)
		if screen.Write(chunk[:n]); err != nil {
			break // the program has ended
		}
		if keys != "" && strings.Contains(screen.String(), cue) {
			_, _ = io.WriteString(terminal, keys)
			keys = ""
		}
	}
	_ = cmd.Wait()
	output := strings.ReplaceAll(screen.String(), "\r\n", "\n")
	if strings.Contains(output, "\x1b]11") || strings.Contains(output, "\x1b[6n") {
		t.Errorf("%v queried the terminal: %q", args, output)
	}
	return output
}

func TestOnATerminal(t *testing.T) {
	binary := build(t)
	t.Run("no command queries it", func(t *testing.T) { noCommandQueries(t, binary) })
	t.Run("explore leaves the block and the command", func(t *testing.T) { exploreLeavesTheBlock(t, binary) })
	t.Run("colour only without NO_COLOR", func(t *testing.T) { colourObeysNoColor(t, binary) })
}

func noCommandQueries(t *testing.T, binary string) {
	t.Helper()
	for _, command := range []string{"version", "check openclaw.json", "simulate 429", "policy", "--help"} {
		if output := onSilentTerminal(t, binary, nil, "", "", strings.Fields(command)...); !strings.Contains(output, "OpenClaw") {
			t.Errorf("%s: %q", command, output)
		}
	}
}

func exploreLeavesTheBlock(t *testing.T, binary string) {
	t.Helper()
	output := onSilentTerminal(t, binary, nil, "However the timing falls", "+q", "explore", "503")
	for _, want := range []string{"retry: { attempts: 4,", "retrylint simulate --no-config --openclaw documented --attempts 4 503\n"} {
		if !strings.Contains(output, want) {
			t.Errorf("%q is missing from %q", want, output)
		}
	}
}

func colourObeysNoColor(t *testing.T, binary string) {
	t.Helper()
	args := []string{"check", "--whole", "--openclaw", "latest", "typos.json"}
	coloured := onSilentTerminal(t, binary, nil, "", "", args...)
	if plain := onSilentTerminal(t, binary, []string{"NO_COLOR=1"}, "", "", args...); strings.Contains(plain, "\x1b") ||
		!strings.Contains(coloured, "\x1b[31m") {
		t.Errorf("plain: %q\ncoloured: %q", plain, coloured)
	}
	testkit.Golden(t, testkit.Path("docs", "img", "finding.svg"), testkit.Screenshot("$ retrylint "+strings.Join(args, " ")+"\n"+coloured))
}
