package fault

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// Error is a step that cannot be read.
type Error struct {
	Start, End int
	Message    string
}

// Parse reads steps separated by spaces or commas.
func Parse(text string) ([]Step, *Error) {
	var steps []Step
	end := 0
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		start := end + strings.Index(text[end:], word)
		end = start + len(word)
		step := Step{Times: 1, Start: start, End: end}
		if err := step.parse(word); err != nil {
			return nil, &Error{Start: start, End: end, Message: err.Error()}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (s *Step) parse(word string) error {
	word, duration, isOutage := strings.Cut(word, "@")
	word, times, isRepeated := cutRepeat(word)
	if _, _, repeatedAfter := cutRepeat(duration); isOutage && (isRepeated || repeatedAfter) {
		return errors.New("a step takes a count (x5) or a duration (@20s), not both")
	}
	var err error
	if isRepeated {
		s.Times, err = strconv.ParseInt(times, 10, 64)
		if err != nil || s.Times < 1 {
			return fmt.Errorf("x%s: the count must be from 1 to %d", times, int64(math.MaxInt64))
		}
	}
	if isOutage {
		s.OutageMs, err = human.ParseMs(duration)
		if err != nil || s.OutageMs == 0 || js.IsDigits(duration) {
			return fmt.Errorf("%q needs a number above 0 with a unit, as in @20s", "@"+duration)
		}
	}
	parts, err := s.cutTarget(strings.Split(word, ":"))
	if err != nil {
		return err
	}
	if err := s.parseName(parts[0]); err != nil {
		return err
	}
	if s.Kind == Restart && isOutage {
		return errors.New("a restart takes no duration: the gateway is back after 60 s")
	}
	for _, option := range parts[1:] {
		if err := s.parseOption(option); err != nil {
			return err
		}
	}
	return s.checkPhase()
}

func (a Answer) checkPhase() error {
	breaksStream := a.Kind == Status && !a.HTML || a.Kind == Reset || a.Kind == SocketClosed || a.Kind == Timeout || a.Kind == EOF
	switch {
	case a.Kind == EOF && !a.After.InStream():
		return errors.New("eof ends a stream that has begun: write eof:after=start or eof:after=text")
	case a.After.InStream() && !breaksStream:
		return errors.New("a stream that has begun can only meet a provider's own error, ECONNRESET, socket-closed, timeout or eof")
	case a.After != Early && a.Kind == Restart:
		return errors.New("a restart takes no options")
	}
	return nil
}

// cutTarget takes the option on out of a step's parts. A model's name may hold a colon, as in llama3:8b.
func (s *Step) cutTarget(parts []string) ([]string, error) {
	at := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(strings.ToLower(part), on+"=") })
	if at < 1 {
		return parts, nil
	}
	end := at + 1
	for end < len(parts) && !strings.Contains(parts[end], "=") {
		end++
	}
	s.On = strings.Join(parts[at:end], ":")[len(on+"="):]
	if s.On == "" {
		return nil, errors.New("on needs a provider or a model, as in 529:on=anthropic")
	}
	return slices.Delete(parts, at, end), nil
}

func cutRepeat(word string) (rest, times string, found bool) {
	if i := strings.LastIndexAny(word, "xX"); i > 0 && js.IsDigits(word[i+1:]) {
		return word[:i], word[i+1:], true
	}
	return word, "", false
}

func (a *Answer) parseName(name string) error {
	if js.IsDigits(name) {
		a.Label = name
		a.Status, _ = strconv.Atoi(name)
		switch {
		case len(name) == 3 && a.Status/100 == 2:
			a.Kind = OK
		case len(name) != 3 || a.Status < 400 || a.Status > 599:
			return fmt.Errorf("%s is not a status that can be simulated: use ok, or 400 to 599", name)
		}
		return nil
	}
	i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
	if i < 0 {
		return fmt.Errorf("unknown step %q: %s", name, nameAdvice(name))
	}
	a.Label = names[i]
	a.Kind, _ = KindOfCode(a.Label)
	a.Status = statuses[a.Kind]
	return nil
}

func nameAdvice(name string) string {
	if meant, ok := suggest.Closest(name, names); ok {
		return "did you mean " + meant + "?"
	}
	if _, err := human.ParseMs(name); err == nil {
		return "an outage needs an answer, as in 503@" + name
	}
	if status, times, ok := strings.Cut(name, "*"); ok && js.IsDigits(status+times) {
		return fmt.Sprintf("did you mean %sx%s?", status, times)
	}
	if digits := strings.NewReplacer("o", "0", "O", "0", "x", "0", "X", "0").Replace(name); len(name) == 3 && js.IsDigits(digits) {
		return "did you mean " + digits + "?"
	}
	return "use a status such as 429, or one of " + strings.Join(names, ", ")
}

func (s *Step) parseOption(option string) error {
	name, value, _ := strings.Cut(option, "=")
	name = strings.ToLower(name)
	switch {
	case s.Kind != Status && name != after && name != profile:
		return fmt.Errorf("%s takes no options; only a failing status such as 429 does", s.Label)
	case js.IsDecimal(name):
		return fmt.Errorf("a hint is written %s=%s for Telegram and Discord, and %s=%[2]s for a model provider", BodyHint, name, RetryAfterHeader)
	case !slices.Contains(optionNames, name):
		return fmt.Errorf("unknown option %q: %s", name, suggest.Advice(name, optionNames))
	case value == "" || strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("%s needs a value that can be typed, after =", name)
	case name == on:
		return errors.New("a step takes on= once; name the provider to mean all its models")
	case name == profile:
		s.Profile = value
		return nil
	}
	s.Label += ":" + option
	return s.setOption(name, value)
}

func (a *Answer) setOption(name, value string) error {
	switch {
	case name == BodyHint:
		seconds, err := strconv.ParseFloat(value, 64)
		if err != nil || !js.IsFinite(seconds*1000) {
			return fmt.Errorf("%s takes seconds as a plain number, as in %[1]s=2.5; found %q", name, value)
		}
		a.Seconds = &seconds
	case name == global:
		// A global limit times like any other within one send.
		a.Global = value == "true"
		if value != "true" && value != "false" {
			return fmt.Errorf("global takes true or false; found %q", value)
		}
	case name == body:
		a.Body, a.HTML = value, value == HTMLBody
	case name == after:
		a.After = Phase(value)
		if phases := []string{string(AfterStart), string(AfterText), string(AfterTool), string(AfterRead)}; !slices.Contains(phases, value) {
			return fmt.Errorf("unknown phase %q: after takes %s", value, strings.Join(phases, ", "))
		}
	case name == RetryAfterHeader && value == noHeader:
		a.NoHeader = true
	default:
		if a.Headers == nil {
			a.Headers = map[string]string{}
		}
		a.Headers[name] = value
	}
	return nil
}
