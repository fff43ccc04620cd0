package provider

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Reading is what a release takes a failed call for. It goes by the error's text as much as by its status.
type Reading struct {
	Class release.Class
	// Spent marks a rate limit that is not taken for a short one, unless a hint says so.
	Spent bool
	// NamesWait says that the wait in the error's own text is read as a hint.
	NamesWait bool
	// Begun marks a failure of no known class that has left some output, so that the call cannot simply be made again.
	Begun bool
	// Unnoticed marks a broken stream that passes for a finished answer. It has no class.
	Unnoticed bool
}

// Hints is how the wait in a response's headers is read.
type Hints string

// The ways.
const (
	NoHints      Hints = "none"
	FirstHint    Hints = "first"         // retry-after-ms, or else retry-after, rounded up to a second
	LargestWhole Hints = "largest-whole" // the larger of the two, rounded up to a second
	LargestHint  Hints = "largest"       // the larger of the two
)

// Wordings is what one release makes of one provider's errors.
type Wordings struct {
	Hints Hints
	// IsOwn says that this provider was recorded, and not only another that speaks its API.
	IsOwn bool
	// Exact says that it was recorded on the target itself.
	Exact bool

	readings map[answer]Reading
}

// answer is the part of a [fault.Answer] that decides its reading.
type answer struct {
	kind   fault.Kind
	status int
	body   string
	phase  fault.Phase
}

// WordingsOf returns what a release makes of the errors of a provider that speaks api. The result is shared.
func WordingsOf(target release.Target, provider string, api API) *Wordings {
	key := [...]string{target.Version, provider, string(api)}
	return remembered(&knownWordings, key, func() *Wordings { return readWordings(target, provider, api.Protocol()) })
}

func readWordings(target release.Target, provider string, protocol Protocol) *Wordings {
	like := target
	if r := target.Recovery(); r != nil && r.SortsErrorsAs != "" {
		like, _ = release.Parse(r.SortsErrorsAs, target.Source)
	}
	w := &Wordings{IsOwn: provider == protocol.wordings || protocol.API == ChatGPT, readings: make(map[answer]Reading, 128)}
	usual, isExact := wordings.row(protocol.wordings, like)
	w.add(usual)
	if own, isOwnExact := wordings.row(provider, like); !w.IsOwn && API(own.Get("api").Str) == protocol.API {
		w.add(own)
		w.IsOwn, isExact = true, isExact && isOwnExact
	}
	w.Exact = isExact && like.Version == target.Version
	return w
}

// add takes in a row of the table. Its answers after a stream's start are those after text, but for the ones that it lists.
func (w *Wordings) add(row gjson.Result) {
	w.Hints = Hints(row.Get("hints").Str)
	for _, part := range []struct {
		name  string
		phase fault.Phase
	}{{"early", fault.Early}, {"text", fault.AfterText}, {"text", fault.AfterStart}, {"start", fault.AfterStart}} {
		for taken, steps := range row.Get(part.name).ForEach {
			words := strings.Fields(taken.Str)
			has := func(word string) bool { return slices.Contains(words, word) }
			reading := Reading{Class: release.Class(words[0]), Spent: has("spent"), NamesWait: has("names-wait"), Begun: has("begun")}
			if reading.Class == "answer" {
				reading = Reading{Class: release.Unclassified, Unnoticed: true}
			}
			for step := range strings.FieldsSeq(steps.Str) {
				w.readings[parseAnswer(step, part.phase)] = reading
			}
		}
	}
}

func parseAnswer(step string, phase fault.Phase) answer {
	name, body, _ := strings.Cut(step, ":body=")
	if name[0] > '9' {
		return answer{kind: fault.Kind(name), phase: phase}
	}
	status, _ := strconv.Atoi(name)
	return answer{status: status, body: body, phase: phase}
}

// Read returns what an answer is taken for, and whether that was recorded. A provider that lacks
// the answer's wording gives its usual one, and a status that was not recorded is taken for a 502 or a 422.
func (w *Wordings) Read(a *fault.Answer) (reading Reading, isRecorded bool) {
	key := answer{kind: a.Kind, status: a.Status, body: a.Body}
	if a.After.InStream() {
		key.phase = a.After
	}
	if a.Kind == fault.Timeout {
		return Reading{Class: release.Timeout}, true
	}
	if reading, isRecorded = w.readings[key]; isRecorded {
		return reading, true
	}
	if key.body = ""; a.HTML && a.Status > http.StatusGatewayTimeout {
		key.status = http.StatusNotImplemented // neither has words that a release knows
	}
	if reading, isRecorded = w.readings[key]; isRecorded {
		return reading, !a.HTML
	}
	key.kind, key.status = fault.Status, http.StatusUnprocessableEntity
	if a.Status >= http.StatusInternalServerError {
		key.status = http.StatusBadGateway
	}
	return w.readings[key], false
}

// Bodies lists the wordings that a script can ask for, as in 429:body=quota.
func (w *Wordings) Bodies() []string {
	var steps []string
	for a := range w.readings {
		if a.body != "" && a.body != fault.HTMLBody && a.phase == fault.Early {
			steps = append(steps, fault.HTTP(a.status).WithBody(a.body).String())
		}
	}
	return steps
}

// Has reports whether the provider has an answer's wording.
func (w *Wordings) Has(a *fault.Answer) bool {
	_, has := w.readings[answer{status: a.Status, body: a.Body}]
	return has
}
