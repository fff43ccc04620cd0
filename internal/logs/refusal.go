package logs

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Refusal is a config that the gateway would not start with, or would not reload.
type Refusal struct {
	// Span is that of the last time, of Times in all.
	Span
	Times int
	// Problems is empty if the log names no key.
	Problems []Problem
	// Release has only what the refusal's own line shows, as it often comes just after an upgrade.
	Release Release
	// StartedLater says that the gateway was at work further down the log.
	StartedLater bool
}

// Problem is a place in a config, fit to print. Key is set if OpenClaw does not know that key at Path.
type Problem struct {
	Path string `json:"path"`
	Key  string `json:"key"`
}

func readRefusal(r *record, e *event) bool {
	// After the file's name, a JSON record or a rejoined line has the problems. The console has a line for each.
	e.fault.Cause, e.text = ConfigRefused, ""
	if at := strings.IndexByte(r.after, '\n'); at >= 0 {
		e.text = r.after[at+1:]
	} else if _, rest, found := strings.Cut(strings.TrimPrefix(r.after, ": "), ": "); found {
		e.text = rest
	}
	return true
}

func readReloadRefusal(r *record, e *event) bool {
	e.fault.Class, e.text = Class{ConfigRefused, reloadVariant}, strings.TrimPrefix(r.after, ": ")
	return true
}

func readMigrationRefusal(r *record, e *event) bool {
	if e.fault.Class = (Class{StartBlocked, "migration"}); strings.Contains(r.after, "validity") {
		e.fault.Class = Class{Cause: ConfigRefused}
	}
	return true
}

func (r *Reader) configRefused(e *event) {
	r.countLine(e)
	if e.fault.Cause != ConfigRefused {
		return
	}
	refusal := &Refusal{Span: r.span(e.position, e.position), Times: 1, Release: e.build}
	if earlier := r.summary.Refusal; earlier != nil {
		refusal.Times += earlier.Times
		if e.isNear(r.lastFailure.position) && r.lastFailure.fault.Cause == ConfigRefused {
			refusal.Problems = earlier.Problems // one start can say it in several ways
		}
	}
	r.summary.Refusal, r.isRefusing = refusal, true
	r.readProblems(e.text)
}

// readProblems reports whether text goes on with the list of a refused config's problems.
func (r *Reader) readProblems(text string) bool {
	const most = 20
	for line := range strings.Lines(text) {
		path, keys := parseProblem(line)
		if r.isRefusing = r.isRefusing && path != ""; !r.isRefusing {
			break
		}
		for _, key := range keys {
			problem, refusal := Problem{Path: showPath(path), Key: showKey(key)}, r.summary.Refusal
			if len(refusal.Problems) < most && !slices.Contains(refusal.Problems, problem) {
				refusal.Problems = append(refusal.Problems, problem)
			}
		}
	}
	return r.isRefusing
}

// parseProblem reads "PATH: what is wrong" behind any prefix. Its keys are one empty string if the fault is in a value.
func parseProblem(line string) (path string, keys []string) {
	for word := range strings.FieldsSeq(line) {
		candidate, endsPath := strings.CutSuffix(word, ":")
		isProcess := strings.HasSuffix(candidate, "]") && !strings.Contains(candidate, ".") // node[812]:
		if strings.HasPrefix(word, "[") && !endsPath {
			break // the tag of an unrelated line
		}
		if endsPath && !isProcess && candidate != "" {
			path = candidate
			break
		}
	}
	for _, marker := range [...]string{"Unrecognized key", "must not have additional properties"} {
		_, list, _ := strings.Cut(line, marker)
		for i, part := range strings.Split(list, `"`) {
			if i%2 == 1 {
				keys = append(keys, part)
			}
		}
	}
	if len(keys) == 0 {
		keys = []string{""}
	}
	return path, keys
}

func showPath(path string) string {
	const deepest = 12
	keys := strings.SplitN(path, ".", deepest)
	for i, key := range keys {
		keys[i] = showKey(key)
	}
	return strings.Join(keys, ".")
}

// showKey shortens a key that is a chat's id.
func showKey(key string) string {
	const shortestID = 6
	if id := strings.TrimLeft(key, "+-"); len(id) >= shortestID && strings.Trim(id, "0123456789") == "" {
		return shortChat(id)
	}
	return strings.Clone(safetext.Key(key))
}
