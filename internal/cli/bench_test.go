package cli_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/cli"
	"github.com/retrylint/retrylint/internal/dev/testkit"
)

func BenchmarkCommands(b *testing.B) {
	config := testkit.Path("testdata", "bench", "openclaw.json")
	commands := []string{"check", "simulate 429 503 ok", "policy", "compare", "tune --channel discord --survive 503@20s --within 21s"}
	for _, command := range commands {
		b.Run(strings.Fields(command)[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if status := cli.Main(append(strings.Fields(command), "--config", config), nil, io.Discard, io.Discard); status != 0 {
					b.Fatal("exit status", status)
				}
			}
		})
	}
}

func BenchmarkOneLineOfFindings(b *testing.B) {
	for _, accounts := range []int{600, 6000, 60000} {
		var text strings.Builder
		for i := range accounts {
			fmt.Fprintf(&text, `a%d:{botToken:"1000:FAKE-TOKEN",name:"a bot among many",retry:{maxAttempts:4}},`, i)
		}
		config := "{channels:{telegram:{accounts:{" + text.String() + "}}}}"
		b.Run(fmt.Sprint(accounts), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(config)))
			for b.Loop() {
				if status := cli.Main([]string{"check", "-"}, strings.NewReader(config), io.Discard, io.Discard); status != 1 {
					b.Fatal("exit status", status)
				}
			}
		})
	}
}
