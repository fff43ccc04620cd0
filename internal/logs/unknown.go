package logs

import (
	_ "embed"
	"strings"
	"sync"
)

// vocabularyFile has the words of OpenClaw's own statements, as testdata/recorder/logs-statements.mjs found them.
//
//go:embed vocabulary.txt
var vocabularyFile string

var vocabulary = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(vocabularyFile) {
		words[word] = true
	}
	return words
})

// shapeOf returns the first words of a message, up to its values. Anyone may have written it,
// so a word that OpenClaw's statements never use is left out.
func shapeOf(message string) string {
	const mostWords, gap = 8, "…"
	shape := make([]string, 0, mostWords)
	for word := range strings.FieldsSeq(message) {
		if len(shape) == mostWords || strings.ContainsAny(word, `="{`) {
			break
		}
		if bare := strings.ToLower(strings.Trim(word, "[]():;,.")); vocabulary()[bare] {
			shape = append(shape, bare)
		} else if len(shape) == 0 || shape[len(shape)-1] != gap {
			shape = append(shape, gap)
		}
		if len(shape) > 1 && strings.HasSuffix(word, ":") {
			break
		}
	}
	if len(shape) == 0 {
		return gap
	}
	return strings.Clone(strings.Join(shape, " "))
}

func readUnknown(r *record, e *event) bool {
	h := r.header()
	e.isEcho = true // it must not hide a line that is known
	e.fault.Cause, e.shape = UnknownCause, shapeOf(h.message)
	if !strings.ContainsAny(h.subsystem, "0123456789") {
		e.subsystem = name(strings.TrimPrefix(h.subsystem, "gateway/")) // as the console shows it
	}
	return h.level != "debug" && h.level != "trace"
}

// unknownFailure counts a failure line that no phrase knows. One without a tag may be the rest of the line before it.
func (r *Reader) unknownFailure(e *event) {
	if e.subsystem == "" && (!e.at.known || e.isNear(r.lastTrouble)) {
		r.echoed(e)
	} else {
		r.countLine(e)
	}
}
