package fault

import (
	"strings"
	"testing"
)

func TestAStepIsWrittenAsItIsRead(t *testing.T) {
	for _, text := range []string{
		"ok", "ok@10s", "503x5", "429:retry_after=2.5:global=true", "429:body=quota:retry-after=none:on=openai@3h", "ECONNRESET:after=text@2m",
		"529:after=tool:profile=work:on=ollama/llama3:8bx2", "eof:after=start", "timeout@1.5s", "503:retry-after=5:x-should-retry=false",
	} {
		steps, err := Parse(text)
		if err != nil || Script(steps...) != text {
			t.Errorf("%s came back as %s, %v", text, Script(steps...), err)
		}
	}
}

func TestScriptCountsEqualNeighbours(t *testing.T) {
	outage := HTTP(503).Lasting(90_000)
	got := Script(HTTP(503), HTTP(503), HTTP(429).WithHeader(RetryAfterHeader, "2"), outage, outage, Named(Reset), Named(OK))
	if want := "503x2 429:retry-after=2 503@90s 503@90s ECONNRESET ok"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryCodeThatAScriptTakesIsKnown(t *testing.T) {
	for _, name := range Names() {
		if _, known := KindOfCode(name); known != (name == strings.ToUpper(name)) {
			t.Errorf("%s: known is %v", name, known)
		}
	}
}

func TestImpossiblePhasesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"eof":                     "eof:after=start",
		"ECONNREFUSED:after=text": "a stream that has begun",
		"ok:after=text":           "a stream that has begun",
		"529:after=lunch":         "start, text, tool, read",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Message, want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
