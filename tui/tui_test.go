package tui

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/teatest"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func start(tb testing.TB, c *config.Config, in effective.Inputs, width, height int) *model {
	tb.Helper()
	in.Seed = effective.DefaultSeed
	k, err := whatif.Resolve(c, in)
	if err != nil {
		tb.Fatal(err)
	}
	m, err := newModel(Start{Case: k}, testkit.Colours())
	if err != nil {
		tb.Fatal(err)
	}
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return m
}

var (
	noConfig  = config.Loader{}.Defaults()
	namedKeys = map[string]tea.KeyType{
		"tab": tea.KeyTab, "shift+tab": tea.KeyShiftTab, "enter": tea.KeyEnter, "esc": tea.KeyEsc, "up": tea.KeyUp, "down": tea.KeyDown,
		"left": tea.KeyLeft, "right": tea.KeyRight, "space": tea.KeySpace, "pgdown": tea.KeyPgDown, "backspace": tea.KeyBackspace,
	}
)

// keyMessages reads named keys and typed text, separated by spaces.
func keyMessages(keys string) (messages []tea.KeyMsg) {
	for word := range strings.FieldsSeq(keys) {
		if named, ok := namedKeys[word]; !ok {
			messages = append(messages, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)})
		} else if named == tea.KeySpace {
			messages = append(messages, tea.KeyMsg{Type: named, Runes: []rune{' '}})
		} else {
			messages = append(messages, tea.KeyMsg{Type: named})
		}
	}
	return messages
}

// press types keys, and returns the screen without its colours.
func press(m *model, keys string) string {
	for _, msg := range keyMessages(keys) {
		m.Update(msg)
	}
	return ansi.Strip(m.View())
}

func settle(m *model) { m.Update(m.analyse()()) }

func TestScreens(t *testing.T) {
	mixed := effective.Inputs{Release: "2026.7.1", Operation: "reaction", Script: "429 timeout 429:retry_after=45 503@20s",
		Settings: settings.Of(settings.Attempts, "6")}
	thousand := effective.Inputs{Channel: sim.Discord, Script: "503x999", Settings: settings.Of(settings.Attempts, "1000")}
	outage := effective.Inputs{Release: "2026.7.1", Channel: sim.Discord, Script: "503@45s", Settings: settings.Of(settings.Attempts, "8")}
	run := effective.Inputs{
		Release: "2026.9.6", Channel: sim.Anthropic, Script: "529x3 401x2 429:retry-after=20",
		Settings: settings.Of(settings.Fallbacks, "anthropic/haiku", "openai/gpt-4.1").With(settings.AuthProfiles, "2"),
	}
	for name, tc := range map[string]struct {
		in            effective.Inputs
		width, height int
		keys          string
	}{
		"first": {effective.Inputs{}, 80, 24, ""},
		"short-beside-long": {effective.Inputs{Release: "2026.5.2", Script: "429 429:retry_after=60",
			Settings: settings.Of(settings.MaxDelay, "90000")}, 80, 24, ""},
		"large":           {mixed, 200, 50, "b right tab right down down"},
		"flow":            {effective.Inputs{}, 80, 24, "ppppppp down"},
		"model":           {effective.Inputs{Channel: sim.OpenAI}, 80, 24, "right"},
		"script-error":    {effective.Inputs{Script: "429"}, 80, 24, "s space timeot"},
		"typed-delay":     {effective.Inputs{Script: "429 429"}, 80, 24, "tab 45s enter"},
		"distribution":    {effective.Inputs{}, 80, 24, "pp 7 enter d"},
		"stepping":        {mixed, 80, 24, ". ."},
		"scrolled":        {thousand, 80, 24, "G up"},
		"help":            {effective.Inputs{}, 80, 24, "?"},
		"baseline-at-80":  {outage, 80, 24, "b left left G"},
		"baseline-behind": {thousand, 80, 24, "3 enter b 1000 enter G"},
		"run":             {run, 80, 24, "G"},
		"run-wide":        {run, 140, 40, ""},
		"reply":           {effective.Inputs{Release: "2026.9.6", Operation: "reply", Script: "ECONNREFUSED@3m restart"}, 100, 32, "G up"},
		"too-small":       {effective.Inputs{}, 40, 10, ""},
	} {
		t.Run(name, func(t *testing.T) {
			program := teatest.NewTestModel(t, start(t, noConfig, tc.in, 0, 0), teatest.WithInitialTermSize(tc.width, tc.height))
			for _, msg := range keyMessages(tc.keys) {
				program.Send(msg)
			}
			program.Send(tea.KeyMsg{Type: tea.KeyCtrlC})
			m := program.FinalModel(t).(*model)
			settle(m)
			testkit.Golden(t, testkit.Path("testdata", "golden", "tui", name+".txt"), ansi.Strip(m.View())+"\n")
		})
	}
}

func TestAnalysisArrivesOffTheLoop(t *testing.T) {
	program := teatest.NewTestModel(t, start(t, noConfig, effective.Inputs{}, 0, 0), teatest.WithInitialTermSize(80, 24))
	program.Type("d")
	teatest.WaitFor(t, program.Output(), func(screen []byte) bool { return bytes.Contains(screen, []byte("Over 2000 seeds")) },
		teatest.WithDuration(time.Minute))
	if err := program.Quit(); err != nil {
		t.Fatal(err)
	}
}

func TestPictureInTheREADME(t *testing.T) {
	t.Chdir(testkit.Path("docs", "examples", "fallback"))
	c, err := config.Loader{}.LoadFile("openclaw.json")
	if err != nil {
		t.Fatal(err)
	}
	m := start(t, c, effective.Inputs{Operation: "run"}, 104, 29)
	press(m, "G up")
	settle(m)
	testkit.Golden(t, testkit.Path("docs", "img", "explore.svg"), testkit.Screenshot(m.View()))
}

func TestOverridesStayWithTheirChannel(t *testing.T) {
	m := start(t, noConfig, effective.Inputs{Channel: sim.Discord}, 80, 24)
	if screen := press(m, "7 enter shift+tab shift+tab shift+tab"); !strings.Contains(screen, "attempts 7*") {
		t.Fatalf("the override is not marked:\n%s", screen)
	}
	if press(m, "left"); m.shown.Channel() != sim.Telegram || m.shown.Simulator.Policy().Attempts != 3 {
		t.Errorf("on %s: %+v", m.shown.Channel(), m.shown.Simulator.Policy())
	}
	if press(m, "right"); m.shown.Simulator.Policy().Attempts != 7 {
		t.Errorf("back on %s: %+v", m.shown.Channel(), m.shown.Simulator.Policy())
	}
}

func TestAModelProviderOpensOnTheWholeTurnWhereThatIsKnown(t *testing.T) {
	for version, want := range map[string]string{"2026.9.6": "run", "2026.7.1": "run", "documented": "turn"} {
		if m := start(t, noConfig, effective.Inputs{Release: version, Channel: sim.OpenAI}, 80, 24); m.shown.timeline.Operation != want {
			t.Errorf("%s: got %s", version, m.shown.timeline.Operation)
		}
	}
}

func TestATurnsSettingsCanBeEdited(t *testing.T) {
	m := start(t, noConfig, effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic}, 80, 24)
	press(m, "right tab 2 tab 1 enter")
	want := "--fallback openai/gpt-5.4 --auth-profiles 2 --max-retries 1 529:on=anthropic@10m\n"
	if got := m.shown.timeline; got.AnsweredBy != "openai/gpt-5.4" || got.RequestCount != 4 || !strings.HasSuffix(m.takeaway(), want) {
		t.Errorf("got %+v, and %s", got.Result, m.takeaway())
	}
}

func TestAnIncidentOpensItsReplay(t *testing.T) {
	replay, err := effective.Resolve(noConfig,
		effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic, Operation: "run", Script: "529x2"})
	if err != nil {
		t.Fatal(err)
	}
	m := start(t, noConfig, effective.Inputs{}, 80, 24)
	cause := explain.Cause{Text: "anthropic is overloaded", When: "once", Repair: "wait"}
	cause.Cause, cause.Channel = "overloaded", "anthropic"
	m.offerLog(&explain.Report{Causes: []explain.Cause{cause}, Recent: []explain.Incident{
		{Channel: "anthropic", Cause: "overloaded", Script: "529x2", Outcome: "delivered", Guessed: true, Replay: replay},
		{Channel: "telegram", Outcome: "unknown", Ending: "cut off"},
	}})
	if screen := press(m, ""); !strings.Contains(screen, "▸ overloaded: anthropic is overloaded. Once.") ||
		!strings.Contains(screen, "Wait.") {
		t.Errorf("got:\n%s", screen)
	}
	if screen := press(m, "down down enter"); !strings.Contains(screen, "no replay") || m.mode != choosing {
		t.Errorf("got:\n%s", screen)
	}
	if screen := press(m, "up up enter"); !strings.Contains(screen, "The script is a guess") || m.shown.timeline.RequestCount != 3 {
		t.Errorf("got:\n%s", screen)
	}
	if screen := press(m, "i down"); !strings.Contains(screen, "▸ anthropic 529x2: delivered") {
		t.Errorf("got:\n%s", screen)
	}
}

func tuneNow(m *model) string {
	_, search := m.Update(keyMessages("t")[0])
	m.Update(search())
	return press(m, "")
}

func TestTuningDeliversOrSaysWhyNot(t *testing.T) {
	m := start(t, noConfig, effective.Inputs{Release: "2026.7.1", Channel: sim.Discord, Script: "503@20s"}, 80, 24)
	if screen := tuneNow(m); m.shown.timeline.Outcome != sim.Delivered || !strings.Contains(screen, "delivered, not failed") {
		t.Errorf("got:\n%s", screen)
	}
	if screen := tuneNow(m); !strings.Contains(screen, "deliver it already") {
		t.Errorf("got:\n%s", screen)
	}
	m = start(t, noConfig, effective.Inputs{Release: "2026.9.6", Script: "502"}, 80, 24)
	if screen := tuneNow(m); !strings.Contains(screen, "No setting will do") || m.baseline != nil {
		t.Errorf("got:\n%s", screen)
	}
}

func TestATuningForEarlierInputsIsDropped(t *testing.T) {
	m := start(t, noConfig, effective.Inputs{Channel: sim.Discord, Script: "503@20s"}, 80, 24)
	_, search := m.Update(keyMessages("t")[0])
	press(m, "right")
	if m.Update(search()); m.shown.Simulator.Policy().Attempts != 4 || m.baseline != nil {
		t.Errorf("got %+v", m.shown.Simulator.Policy())
	}
}

func TestATunedTurnIsWrittenToTheAgentsSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{
		"openclaw.json": `{ agents: { defaults: { model: { primary: "anthropic/a", fallbacks: ["openai/b"] } } } }`,
	})
	c, err := config.Loader{}.LoadFile("openclaw.json")
	if err != nil {
		t.Fatal(err)
	}
	m := start(t, c, effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic}, 80, 24)
	tuneNow(m)
	press(m, "w y")
	written := testkit.Read(t, filepath.Join("agents", "main", "agent", "settings.json"))
	if !strings.Contains(written, `"maxRetries": 2`) || m.shown.chain.Settings[0].Source != effective.ByFile ||
		m.shown.timeline.FallbackMs > whatif.PromptFallback.FallbackWithinMs {
		t.Errorf("wrote %s, and got %+v", written, m.shown.timeline.Result)
	}
}

func TestStaleTicksAreDropped(t *testing.T) {
	m := start(t, noConfig, effective.Inputs{Script: "429 429"}, 80, 24)
	press(m, "space")
	stale := tick{m.tag}
	press(m, "space space")
	if m.Update(stale); m.revealed != 1 {
		t.Fatalf("a tick from before the pause revealed request %d", m.revealed)
	}
	if m.Update(tick{m.tag}); m.revealed != 2 || !m.playing {
		t.Fatalf("after one tick: %+v", m.playback)
	}
	if m.Update(tick{m.tag}); m.playing || !strings.Contains(press(m, ""), "Delivered") {
		t.Fatalf("playback did not end: %+v", m.playback)
	}
}

func TestWithNoLogItsKeySaysHowToNameOne(t *testing.T) {
	if got := press(start(t, noConfig, effective.Inputs{Script: "502"}, 80, 24), "i"); !strings.Contains(got, "--log FILE") {
		t.Error(got)
	}
}

func TestEscapeUndoesAnEdit(t *testing.T) {
	m := start(t, noConfig, effective.Inputs{Script: "429x9"}, 80, 24)
	before := press(m, "")
	if during := press(m, "7"); !strings.Contains(during, "after 7 requests") {
		t.Errorf("the picture did not follow the key:\n%s", during)
	}
	if after := press(m, "x esc"); after != before {
		t.Errorf("got:\n%s\nwant:\n%s", after, before)
	}
}

func TestWritingAsksFirst(t *testing.T) {
	const before = `{ channels: { telegram: { botToken: "1:SECRET", retry: { attempts: 4 /* why */ } } } }`
	path := filepath.Join(t.TempDir(), "openclaw.json")
	testkit.Lay(t, filepath.Dir(path), map[string]string{"openclaw.json": before})
	c, err := config.Loader{}.LoadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m := start(t, c, effective.Inputs{}, 120, 24)
	if screen := press(m, "right w"); !strings.Contains(screen, "attempts: 5") || strings.Contains(screen, "SECRET") {
		t.Errorf("the diff:\n%s", screen)
	}
	if press(m, "n"); testkit.Read(t, path) != before {
		t.Error("n wrote the file")
	}
	// A second write shows that the first was read back.
	if press(m, "w y right w y"); testkit.Read(t, path) != strings.Replace(before, "4", "6", 1) {
		t.Errorf("got %s", testkit.Read(t, path))
	}
}

func TestAWriteFollowsAnEditMadeMeanwhile(t *testing.T) {
	file := func(version, block string) string {
		return `{ meta: { lastTouchedVersion: "` + version + `" }, channels: { telegram: { ` + block + ` } } }`
	}
	for _, tc := range []struct{ meanwhile, want string }{
		{file("2026.9.6", ""), file("2026.9.6", "")},
		{file("2026.7.1", "retry: { maxDelayMs: 60000 }"), file("2026.7.1", "retry: { maxDelayMs: 60000, attempts: 4 }")},
	} {
		t.Chdir(t.TempDir())
		testkit.Lay(t, ".", map[string]string{"openclaw.json": file("2026.7.1", "")})
		c, err := config.Loader{}.LoadFile("openclaw.json")
		if err != nil {
			t.Fatal(err)
		}
		m := start(t, c, effective.Inputs{}, 120, 24)
		press(m, "right")
		testkit.Lay(t, ".", map[string]string{"openclaw.json": tc.meanwhile})
		press(m, "w y")
		if got := testkit.Read(t, "openclaw.json"); got != tc.want {
			t.Errorf("got  %s\nwant %s", got, tc.want)
		}
	}
}

func TestARefusedWriteSaysWhyAfterALongPath(t *testing.T) {
	t.Chdir(t.TempDir())
	path := filepath.Join(strings.Repeat("deep/", 60), "openclaw.json")
	testkit.Lay(t, ".", map[string]string{path: "{ channels: { telegram: {} } }"})
	c, err := config.Loader{}.LoadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m := start(t, c, effective.Inputs{Release: "documented"}, minWidth, minHeight)
	press(m, "right w")
	testkit.Lay(t, ".", map[string]string{path: "{}"})
	screen := press(m, "y")
	if words := strings.Join(strings.Fields(screen), " "); !strings.Contains(words, "has changed since it was read; nothing was written") {
		t.Errorf("got:\n%s", screen)
	}
}

func TestAnyKeysKeepTheFrameInItsWindow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pool := strings.Fields("tab tab tab shift+tab right right left enter esc esc up down pgdown " +
		"G g p p b d z s r w t i ? . , space 0 9 x @ 語 backspace")
	m := start(t, noConfig, effective.Inputs{}, 80, 24)
	for i := range 3000 {
		if i%40 == 0 {
			m.Update(tea.WindowSizeMsg{Width: 1 + r.IntN(60) + 60*r.IntN(4), Height: 2 + r.IntN(20) + 18*r.IntN(3)})
		}
		key := pool[r.IntN(len(pool))]
		lines := strings.Split(press(m, key), "\n")
		for _, line := range lines {
			if m.width >= minWidth && m.height >= minHeight && (ansi.StringWidth(line) > m.width || len(lines) != m.height) {
				t.Fatalf("key %d (%s) at %d×%d:\n%s", i, key, m.width, m.height, strings.Join(lines, "\n"))
			}
		}
	}
}

func BenchmarkKeyPressToFrame(b *testing.B) {
	for _, requests := range []int{3, 1000} {
		b.Run(fmt.Sprint(requests, "-requests"), func(b *testing.B) {
			in := effective.Inputs{Channel: sim.Discord, Script: "503x5000", Settings: settings.Of(settings.Attempts, strconv.Itoa(requests))}
			m := start(b, noConfig, in, 200, 50)
			press(m, "b")
			settle(m)
			changes := keyMessages("right left")
			for i := 0; b.Loop(); i++ {
				m.Update(changes[i%2])
				_ = m.View()
			}
		})
	}
}
