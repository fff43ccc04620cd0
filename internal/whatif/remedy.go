package whatif

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Remedy is a case under changed settings.
type Remedy struct {
	*Case
	// Name says in a few words what is changed, as in "retry block". Only [Case.Probes] sets it.
	Name       string
	from       *Case
	isCombined bool
	// isDeadline says that it bears only on a request that takes time.
	isDeadline bool
}

// Change is one setting's change. From is null if it was not set.
type Change struct {
	Setting *settings.Setting `json:"key"`
	From    json.RawMessage   `json:"from"`
	To      json.RawMessage   `json:"to"`
}

// Changes lists what the remedy changes, in the order of the table of settings.
func (r Remedy) Changes() []Change {
	changes := []Change{}
	for _, s := range r.Inputs().Settings.Chosen() {
		if from, to := r.from.Value(s), r.Value(s); from != to {
			changes = append(changes, Change{s, encode(from), encode(to)})
		}
	}
	return changes
}

func encode(value string) json.RawMessage {
	switch {
	case value == "":
		return nil
	case js.IsDecimal(value):
		return json.RawMessage(value)
	}
	return json.RawMessage(strconv.Quote(value))
}

// String words the changes, as in "maxRetries 2 and a fallback model on another provider". It is safe to print.
func (r Remedy) String() string {
	var words []string
	for _, c := range r.Changes() {
		switch c.Setting {
		case settings.Fallbacks:
			if added := len(r.Fallbacks()) - len(r.from.Fallbacks()); added > 1 {
				words = append(words, strconv.Itoa(added)+" fallback models on other providers")
			} else {
				words = append(words, "a fallback model on another provider")
			}
		case settings.ProviderTimeout:
			words = append(words, strings.Replace(c.Setting.Key, "NAME", r.Case.Name(), 1)+" "+string(c.To))
		case settings.Updates:
			words = append(words, c.Setting.Called)
		case settings.Streaming:
			words = append(words, c.Setting.Key+" "+string(c.To))
		default:
			words = append(words, c.Setting.Name()+" "+r.Value(c.Setting))
		}
	}
	return human.List(words)
}

// lever is a setting that bears on a case, and the other values that are worth trying, the mildest first.
type lever struct {
	*settings.Setting
	tries []string
}

// ends returns the lowest and the highest of the lever's values.
func (l lever) ends() []string {
	return slices.Compact([]string{slices.MinFunc(l.tries, byMagnitude), slices.MaxFunc(l.tries, byMagnitude)})
}

// levers returns all that an operator could change about the case, but for the retry block, which has a search of its own.
func (k *Case) levers() (levers []lever) {
	for _, s := range settings.All {
		if len(s.Tries) == 0 && s != settings.Fallbacks || !k.Heeds(s) {
			continue
		}
		tries, value := slices.Clone(s.Tries), k.Value(s)
		if s == settings.Fallbacks {
			tries = k.longerChains()
		}
		if tries = slices.DeleteFunc(tries, func(try string) bool { return try == value }); len(tries) > 0 {
			levers = append(levers, lever{s, tries})
		}
	}
	return levers
}

// Probes returns the case, without its script, with each setting that bears on it pushed to either end.
// Playing a script on each shows which settings could change how it goes; [Case.Search] finds the mildest value that does.
func (k *Case) Probes() []Remedy {
	const block = "retry block"
	probes := []Remedy{}
	add := func(name string, values settings.Values, isCombined bool) {
		if other, err := prepared(k.Setup.WithScript("").With(values)); err == nil {
			probes = append(probes, Remedy{other, name, k, isCombined, slices.ContainsFunc(values.Chosen(), isDeadline)})
		}
	}
	var patient settings.Values
	if k.IsTunable() {
		p := k.Simulator.Policy()
		p.Attempts, p.MinDelayMs, p.MaxDelayMs = min(p.Attempts, manyTimes)+4, max(p.MinDelayMs, 1000), max(p.MaxDelayMs, 30_000)
		patient = k.blockValues(p)
		add(block, patient, false)
	}
	for _, l := range k.levers() {
		if l.Setting == settings.Fallbacks {
			continue
		}
		name := cmp.Or(l.Called, l.Name())
		for _, value := range l.ends() {
			add(name, settings.Of(l.Setting, value), false)
		}
		if l.Setting == settings.Streaming && k.IsTunable() {
			add(name+" with a "+block, patient.With(l.Setting, l.tries[0]), true)
		}
	}
	return probes
}

func isDeadline(s *settings.Setting) bool {
	return s == settings.TelegramTimeout || s == settings.ProviderTimeout
}

// byMagnitude orders values by their numbers. A word, such as off, comes last.
func byMagnitude(a, b string) int { return cmp.Compare(magnitude(a), magnitude(b)) }

func magnitude(value string) float64 {
	if n, err := strconv.ParseFloat(value, 64); err == nil {
		return n
	}
	return math.Inf(1)
}
