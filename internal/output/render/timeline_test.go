package render_test

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func simulate(t *testing.T, in effective.Inputs) *whatif.Simulation {
	t.Helper()
	in.Draw = new(0.5)
	k, err := whatif.Resolve(config.Loader{}.Defaults(), in)
	if err != nil {
		t.Fatal(err)
	}
	s, err := k.Simulate()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// A turn that fails, and goes on through a profile change, cooldowns and a skipped model.
var lanes = effective.Inputs{
	Release: "2026.9.6", Channel: sim.Anthropic, Operation: "turn", Script: "529x2 401x2 429:retry-after=20",
	Settings: settings.Of(settings.Fallbacks, "anthropic/haiku", "openai/<b>gpt</b>|x", "openai/spare").With(settings.AuthProfiles, "2"),
}

func TestATimelineFitsTheTerminal(t *testing.T) {
	for _, in := range []effective.Inputs{
		lanes,
		{Release: "2026.9.6", Script: "ECONNREFUSED@3m"},
		{Channel: sim.Discord, Operation: "flow:media,message", Script: "503 429:retry_after=45 ok timeout"},
	} {
		s := simulate(t, in)
		for _, columns := range []int{70, 80, 100, 140} {
			ink := testkit.Colours()
			ink.Columns = columns
			var text strings.Builder
			render.Timeline(page.Terminal(&text, ink), s)
			for line := range strings.Lines(text.String()) {
				if width := ansi.StringWidth(line); width > columns {
					t.Errorf("%d cells in %d: %s", width, columns, ansi.Strip(line))
				}
			}
			squeezed := strings.Join(strings.Fields(ansi.Strip(text.String())), "")
			for _, r := range s.Requests {
				if !strings.Contains(squeezed, strings.ReplaceAll(r.Reason, " ", "")) {
					t.Errorf("in %d cells, %q is lost", columns, r.Reason)
				}
			}
		}
	}
}

func TestLanesInTextAndMarkdown(t *testing.T) {
	s := simulate(t, lanes)
	ink := testkit.Colours()
	ink.Columns = 80
	var text, markdown strings.Builder
	render.Timeline(page.Terminal(&text, ink), s)
	render.Timeline(page.Markdown(&markdown), s)
	testkit.Golden(t, testkit.Path("testdata", "golden", "formats", "lanes-80.txt"), ansi.Strip(text.String()))
	testkit.Golden(t, testkit.Path("testdata", "golden", "formats", "lanes.md"), markdown.String())
	if strings.Contains(markdown.String(), "<b>") {
		t.Error("a model's name became markup")
	}
}

func TestAPictureShowsEachLaneAsText(t *testing.T) {
	var svg, words strings.Builder
	render.TimelineSVG(&svg, "a <name>", simulate(t, lanes))
	for decoder := xml.NewDecoder(strings.NewReader(svg.String())); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		if text, isText := token.(xml.CharData); isText {
			words.Write(text)
		}
	}
	for _, want := range []string{
		"\na <name>\n", "\nopenai/<b>gpt</b>|x\n", "90 s retry window", "cools down for 30 s", "skipped: every key", "\nnot needed\n",
	} {
		if !strings.Contains(words.String(), want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestAPictureShadesAnOutageOnlyInItsLanes(t *testing.T) {
	shaded := func(script string) int {
		in := lanes
		in.Operation, in.Script = "run", script
		var svg strings.Builder
		render.TimelineSVG(&svg, "", simulate(t, in))
		return strings.Count(svg.String(), `fill-opacity="0.13"`)
	}
	// The primary fails for 3 s in both, so the rows are the same: its lane and requests, then three unused lanes.
	if all, own := shaded("529@3s"), shaded("529:on=anthropic@3s"); all-own != 2 {
		t.Errorf("%d rows are shaded, and %d for one provider; the two of openai should not be", all, own)
	}
}
