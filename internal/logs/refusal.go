package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Refusal is a config that the gateway would not start with, or would not reload.
type Refusal struct {
	// Problem is the first of Problems, which is empty if the log names no key.
	Problem
	Problems []Problem `json:"problems"`
	// File, Line and At are those of the last time, of Times in all.
	File  string `json:"file"`
	Line  int    `json:"line"`
	At    Time   `json:"time"`
	Times int    `json:"times"`
	// StartedLater says that the gateway was at work further down the log.
	StartedLater bool `json:"started_later"`
	// Release has only what the refusal's own line shows, as it often comes just after an upgrade.
	Release Release `json:"-"`
}

// Problem is a place in a config, fit to print. Key is set if OpenClaw does not know that key at Path.
type Problem struct {
	Path string `json:"path"`
	Key  string `json:"key"`
}

// readRefusal takes the problems that a reload's line, a JSON record or a rejoined line has. The console has a line for each.
func readRefusal(r *record, e *event) bool {
	text := strings.TrimPrefix(r.after, ": ")
	if e.fault.Variant == reloadVariant {
		e.text = text
	} else if _, e.text, _ = strings.Cut(text, "\n"); e.text == "" {
		_, e.text, _ = strings.Cut(text, ": ") // after the file's name
	}
	return true
}

func (r *Reader) configRefused(e *event) {
	r.countLine(e)
	earlier, at := cmp.Or(r.summary.Refusal, &Refusal{}), r.span(e.position, e.position)
	refusal := &Refusal{Problems: []Problem{}, File: at.File, Line: at.Lines[0], At: e.at, Times: earlier.Times + 1, Release: e.build}
	if e.isNear(r.lastFailure.position) && r.lastFailure.fault.Cause == ConfigRefused {
		refusal.Problem, refusal.Problems = earlier.Problem, earlier.Problems // one start can say it in several ways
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
				refusal.Problem, refusal.Problems = cmp.Or(refusal.Problem, problem), append(refusal.Problems, problem)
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
