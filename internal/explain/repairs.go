package explain

import (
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

// wordingOf returns the words for a finding.
func wordingOf(f logs.Finding) wording {
	if w, ok := wordings()[logs.Class{Cause: f.Cause, Variant: "chat"}]; ok && f.IsChat {
		return w
	}
	return wordings()[f.Class]
}
