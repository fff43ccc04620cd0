package config_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry/stainless"
)

type texts = map[string]string

// inHome makes a home that holds files, moves into it, and returns its environment.
func inHome(t *testing.T, files, vars texts, profile string) config.Environment {
	t.Helper()
	home := t.TempDir()
	t.Chdir(home)
	testkit.Lay(t, home, files)
	all := texts{"HOME": home}
	maps.Copy(all, vars)
	return config.Ambient(testkit.Variables(all), profile)
}

func load(t *testing.T, env config.Environment) *config.Config {
	t.Helper()
	c, err := config.Loader{Env: env}.LoadFile("openclaw.json")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDiscovery(t *testing.T) {
	for _, tc := range []struct {
		files, profile string
		vars           texts
		want           string
		exists         bool
	}{
		{".openclaw/clawdbot.json .clawdbot/openclaw.json", "", nil, ".openclaw/clawdbot.json", true},
		{".clawdbot/clawdbot.json .openclaw/openclaw.json5", "", nil, ".clawdbot/clawdbot.json", true},
		{".openclaw/openclaw.json", "", texts{"OPENCLAW_CONFIG_PATH": "~/mine.json"}, "mine.json", false},
		{".openclaw/openclaw.json", "", texts{"OPENCLAW_CONFIG_PATH": " ", "OPENCLAW_PROFILE": "work"}, ".openclaw/openclaw.json", true},
		{".openclaw/openclaw.json", "", texts{"OPENCLAW_STATE_DIR": "~/state"}, "state/openclaw.json", false},
		{"state/clawdbot.json", "", texts{"OPENCLAW_STATE_DIR": "~/state"}, "state/clawdbot.json", true},
		{".openclaw/openclaw.json", "work", nil, ".openclaw-work/openclaw.json", false},
		{"", "work", texts{"OPENCLAW_STATE_DIR": "~/state"}, "state/openclaw.json", false},
		{"", "work", texts{"OPENCLAW_CONFIG_PATH": "~/mine.json"}, "mine.json", false},
		{".openclaw/openclaw.json", "default", nil, ".openclaw/openclaw.json", true},
		{"other/.openclaw/openclaw.json", "", texts{"OPENCLAW_HOME": "~/other"}, "other/.openclaw/openclaw.json", true},
		// Each of these was put to `openclaw config validate` on 2026.9.6.
		{".openclaw/.env:OPENCLAW_CONFIG_PATH=~/c.json", "", nil, "c.json", false},
		{".openclaw/.env:OPENCLAW_STATE_DIR=~/other", "", nil, "other/openclaw.json", false},
		{".openclaw/.env:OPENCLAW_HOME=~/other", "", nil, "other/.openclaw/openclaw.json", false},
		{".env:OPENCLAW_CONFIG_PATH=~/c.json", "", nil, ".openclaw/openclaw.json", false},
		{".config/openclaw/gateway.env:OPENCLAW_CONFIG_PATH=~/c.json", "", nil, ".openclaw/openclaw.json", false},
		{".config/openclaw/gateway.env:OPENCLAW_CONFIG_PATH=~/c.json .openclaw/.env:A=1", "", nil, "c.json", false},
		{".openclaw-w/.env:OPENCLAW_CONFIG_PATH=~/c.json", "w", nil, ".openclaw-w/openclaw.json", false},
		{"", "w", texts{"OPENCLAW_STATE_DIR": "~/.openclaw"}, ".openclaw-w/openclaw.json", false},
		{"", "w", texts{"OPENCLAW_STATE_DIR": "~/.openclaw", "OPENCLAW_CONFIG_PATH": "~/.openclaw/openclaw.json"}, ".openclaw-w/openclaw.json",
			false},
		{"", "w", texts{"OPENCLAW_PROFILE": "x", "OPENCLAW_CONFIG_PATH": "~/.openclaw-x/openclaw.json"}, ".openclaw-w/openclaw.json", false},
	} {
		files := texts{}
		for file := range strings.FieldsSeq(tc.files) {
			name, text, _ := strings.Cut(file, ":")
			files[name] = text
		}
		path, exists := inHome(t, files, tc.vars, tc.profile).Discover()
		if home, _ := os.Getwd(); path != filepath.Join(home, tc.want) || exists != tc.exists {
			t.Errorf("%+v: got %s, %v", tc, path, exists)
		}
	}
}

func TestProfile(t *testing.T) {
	for _, tc := range []struct {
		path, flag string
		vars       texts
		want       string
		isLive     bool
	}{
		{".openclaw-work/openclaw.json", "", nil, "work", true},
		{".openclaw-work/openclaw.json", "other", nil, "work", true},
		{".openclaw/openclaw.json", "", texts{"OPENCLAW_PROFILE": "work"}, "", true},
		{"state/openclaw.json", "work", texts{"OPENCLAW_STATE_DIR": "~/state", "OPENCLAW_PROFILE": "other"}, "work", true},
		{"copy/openclaw.json", "", texts{"OPENCLAW_PROFILE": "work"}, "work", false},
		{"copy/openclaw.json", "Default", nil, "", false},
		{"copy/.openclaw-work/openclaw.json", "", nil, "", false},
	} {
		c, err := config.Loader{Env: inHome(t, texts{tc.path: "{}"}, tc.vars, tc.flag)}.LoadFile(tc.path)
		if err != nil {
			t.Fatal(err)
		}
		if c.Profile() != tc.want || c.IsLive() != tc.isLive {
			t.Errorf("%+v: got %q, %t", tc, c.Profile(), c.IsLive())
		}
	}
}

func TestWithoutHOMETheAccountsOwnIsUsed(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Skip(err)
	}
	dir := "no-such-folder-of-a-test"
	path, _ := config.Ambient(testkit.Variables(texts{"OPENCLAW_STATE_DIR": "~/" + dir}), "").Discover()
	if path != filepath.Join(account.HomeDir, dir, "openclaw.json") {
		t.Errorf("got %s", path)
	}
}

func TestSourcesOfTheCap(t *testing.T) {
	const name = stainless.CapVariable
	both := "{ env: { vars: { " + name + `: "5" }, ` + name + `: "4" } }`
	vars := func(value string) texts {
		return texts{"openclaw.json": "{ env: { vars: { " + name + ": " + value + " } } }"}
	}
	for want, tc := range map[string]struct{ files, vars texts }{
		"1": {texts{".openclaw/.env": name + "=2"}, texts{name: "1"}},
		"2": {texts{".openclaw/.env": "\ufeffexport " + name + `="2" # why` + "\r\nnot a line\r\n", ".config/openclaw/gateway.env": name +
			"=3"}, nil},
		"3":        {texts{".config/openclaw/gateway.env": name + "=9\n" + name + " = 3\n#" + name + "=8\nOLD_" + name + "=7"}, nil},
		"4":        {texts{".openclaw/.env": name + "=2"}, texts{name: ""}},
		"5":        {texts{".env": name + "=9", "openclaw.json": "{ env: { vars: { " + name + `: "5" } } }`}, nil},
		"7":        {texts{".openclaw/.env": "OPENCLAW_CONFIG_PATH=~/other/c.json", "other/.env": name + "=7"}, nil},
		"8":        {texts{".openclaw/.env": name + "=8", "other/.env": name + "=7"}, texts{"OPENCLAW_CONFIG_PATH": "~/other/c.json"}},
		"120":      {vars(`"${WAIT}"`), texts{"WAIT": "120"}},
		"90":       {vars(`"${WAIT}", WAIT: "90"`), nil},
		"":         {vars(`"${WAIT}", WAIT: "${OTHER}"`), texts{"OTHER": "7"}},
		"$${WAIT}": {vars(`"$${WAIT}"`), texts{"WAIT": "120"}},
		"$X":       {texts{".openclaw/.env": name + "=$X"}, nil},
	} {
		tc.files["openclaw.json"] = cmp.Or(tc.files["openclaw.json"], both)
		if got := load(t, inHome(t, tc.files, tc.vars, "")).SDKCap().Value; got != want {
			t.Errorf("%+v: got %q, want %q", tc, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	fanOut := func(file string, times int) string {
		return "[" + strings.Repeat(`{ $include: "`+file+`" },`, times) + "]"
	}
	bomb := texts{"openclaw.json": fanOut("1", 50), "9": "{}"}
	for i := 1; i < 9; i++ {
		bomb[fmt.Sprint(i)] = fanOut(fmt.Sprint(i+1), 50)
	}
	for want, files := range map[string]texts{
		"10,000 files": bomb,
		"64 MiB":       {"openclaw.json": fanOut("big", 33), "big": "0" + strings.Repeat(" ", 2<<20-1)},
		"16 MiB":       {"openclaw.json": "0" + strings.Repeat(" ", 16<<20)},
		"1,000 levels": {"openclaw.json": fanOut("deep", 1), "deep": strings.Repeat("[", 1001)},
		"":             {"openclaw.json": fanOut("small", 10_000), "small": "{}"},
	} {
		_, err := config.Loader{Env: inHome(t, files, nil, "")}.LoadFile("openclaw.json")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileReadBeforeStillCountsForDepth(t *testing.T) {
	files := texts{"openclaw.json": `{ a: { $include: "5" }, b: { $include: "1" } }`, "11": "{}"}
	for i := 1; i <= 10; i++ {
		files[fmt.Sprint(i)] = fmt.Sprintf(`{ $include: "%d" }`, i+1)
	}
	if faults := load(t, inHome(t, files, nil, "")).IncludeFaults; len(faults) != 1 || faults[0].Span.File.Name != "10" {
		t.Errorf("got %+v", faults)
	}
}

func TestFilesAfterALargeOneAreReadToo(t *testing.T) {
	files := texts{"openclaw.json": `{ $include: ["large", "small"] }`, "large": "{}" + strings.Repeat(" ", 2_000_000), "small": "{ a: 7 }"}
	if got, _ := load(t, inHome(t, files, nil, "")).Root.Get("a").AsNumber(); got != 7 {
		t.Errorf("got %v", got)
	}
}

func TestAnAccountIsHiddenIfItsKeyIs(t *testing.T) {
	const text = `{channels: {telegram: {accounts: {AbCdEf123456GhIjKl: {}, "1000:fake-bot": {}, Work: {}}}}}`
	c, err := config.Loader{}.Load(&syntax.File{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	accounts := c.Accounts(channel.Telegram, release.Default().Traits)
	var shown []string
	for _, id := range accounts.IDs() {
		shown = append(shown, accounts.Shown(id))
	}
	if got := strings.Join(shown, " "); got != "*** *** work" {
		t.Errorf("got %s", got)
	}
}

// layOverLimit lays out a config that includes one 1.8 MB file 40 times, in the given form.
func layOverLimit(tb testing.TB, main string) string {
	tb.Helper()
	var big strings.Builder
	for i := 0; big.Len() < 1_800_000; i++ {
		fmt.Fprintf(&big, "k%d:{a:1},", i)
	}
	dir := tb.TempDir()
	testkit.Lay(tb, dir, texts{"openclaw.json": main, "big": "{" + big.String() + "}"})
	return filepath.Join(dir, "openclaw.json")
}

var overLimit = texts{
	"list":     `{ $include: [` + strings.Repeat(`"big",`, 40) + `] }`,
	"siblings": `[` + strings.Repeat(`{ $include: "big", b: 1 },`, 40) + `]`,
}

func TestNothingIsMergedBeforeARefusal(t *testing.T) {
	for name, main := range overLimit {
		path := layOverLimit(t, main)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := config.Loader{}.LoadFile(path)
		runtime.ReadMemStats(&after)
		if mib := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || mib > 150 {
			t.Errorf("%s: allocated %d MiB, and got %v", name, mib, err)
		}
	}
}
