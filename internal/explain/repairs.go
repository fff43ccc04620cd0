package explain

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/logs"
)

//go:embed repairs.txt
var repairFile string

// wording is how a cause is told; repairs.txt describes the fields.
type wording struct {
	text, repair, command string
	fallbackHelps, passes bool
	rank                  int // its place in the file
}

var wordings = sync.OnceValue(func() map[logs.Class]wording {
	all := map[logs.Class]wording{}
	for rank, section := range strings.Split(strings.TrimSpace(repairFile), "\n\n")[1:] {
		lines := strings.Split(section, "\n")
		cause, variant, _ := strings.Cut(strings.Trim(lines[0], "[]"), " ")
		w := wording{text: lines[1], rank: rank}
		for _, line := range lines[2:] {
			switch command, isCommand := strings.CutPrefix(line, "$ "); {
			case isCommand:
				w.command = command
			case line == "+ fallback":
				w.fallbackHelps = true
			case line == "+ passes":
				w.passes = true
			default:
				w.repair = line
			}
		}
		all[logs.Class{Cause: logs.Cause(cause), Variant: variant}] = w
	}
	return all
})

// wordingOf returns the words for a finding: those for its provider or for any chat service, or else those for its class.
func wordingOf(f logs.Finding) wording {
	own := logs.Class{Cause: f.Cause, Variant: "at " + string(f.Channel)}
	if f.IsChat {
		own.Variant = "chat"
	}
	return cmp.Or(wordings()[own], wordings()[f.Class])
}
