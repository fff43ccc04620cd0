package effective_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
)

type texts = map[string]string

const (
	ownSettings       = "agents/main/agent/settings.json"
	workspaceSettings = "workspace/.openclaw/settings.json"
)

// agentIn lays out files in a new home, and returns its openclaw.json and one of its agents.
func agentIn(t *testing.T, files texts, id string) (*config.Config, config.Agent) {
	t.Helper()
	home := t.TempDir()
	t.Chdir(home)
	testkit.Lay(t, home, files)
	c, err := config.Loader{Env: config.Ambient(testkit.Variables(texts{"HOME": home}), "")}.LoadFile("openclaw.json")
	if err != nil {
		t.Fatal(err)
	}
	agent, err := c.Agent(id)
	if err != nil {
		t.Fatal(err)
	}
	return c, agent
}

func TestTheBlockInForceIsWritten(t *testing.T) {
	in := effective.Inputs{Release: "documented"}.With(settings.Attempts, "7").With(settings.Jitter, "0.2")
	telegram := func(section string) string { return "{channels: {telegram: " + section + "}}" }
	for _, tc := range [][2]string{
		{"{}", `{ "channels": { "telegram": { "retry": { "attempts": 7, "jitter": 0.2 } } } }`},
		{`{"channels":{"discord":{}}}`, `{"channels":{"discord":{},"telegram": { "retry": { "attempts": 7, "jitter": 0.2 } }}}`},
		{telegram("{retry: {attempts: 0x3 /* hex */}}"), telegram("{retry: {attempts: 7, jitter: 0.2 /* hex */}}")},
		{
			telegram("{\r\n\t'botToken': 'x' // mine\r\n}"),
			telegram("{\r\n\t'botToken': 'x', // mine\r\n\t'retry': { 'attempts': 7, 'jitter': 0.2 }\r\n}"),
		},
		{telegram("{retry: {\n  attempts: 2, // few\n}}"), telegram("{retry: {\n  attempts: 7, // few\n  jitter: 0.2,\n}}")},
		{
			telegram("{retry: {}, accounts: {a: {retry: {}}}}"),
			telegram("{retry: {}, accounts: {a: {retry: { attempts: 7, jitter: 0.2 }}}}"),
		},
		{
			telegram("{retry: {jitter: 0.2}, accounts: {a: {x: 1}}}"),
			telegram("{retry: {jitter: 0.2, attempts: 7}, accounts: {a: {x: 1}}}"),
		},
	} {
		before, after := tc[0], tc[1]
		if changes, err := effective.Changes(load(t, before), in); err != nil || changes[0].Text != after {
			t.Errorf("%q: got %+v, %v\nwant %q", before, changes, err, after)
		}
	}
}

func TestASharedFileIsLeftAlone(t *testing.T) {
	c, _ := agentIn(t, texts{
		"openclaw.json": `{ channels: { telegram: { $include: "a" }, discord: { $include: "a" } } }`,
		"a":             `{ retry: { $include: "b" } }`, "b": "{ attempts: 4 }",
	}, "")
	if _, err := effective.Changes(c, effective.Inputs{}.With(settings.Attempts, "3")); err == nil ||
		!strings.Contains(err.Error(), "more than one place") {
		t.Errorf("got %v", err)
	}
}

func TestANamedAccountGetsABlockWithWhatItInherited(t *testing.T) {
	const start = "{channels: {telegram: {retry: {attempts: 4, jitter: 0.5}, accounts: {a: {x: 1"
	changes, err := effective.Changes(load(t, start+"}}}}}"), effective.Inputs{Account: "a"}.With(settings.Attempts, "3"))
	if err != nil || changes[0].Text != start+", retry: { attempts: 3, jitter: 0.5 }}}}}}" {
		t.Errorf("got %+v, %v", changes, err)
	}
}

func describeNumbers(c *config.Config, agent config.Agent) string {
	numbers, err := settings.ReadTurn(c, agent)
	if err != nil {
		return filepath.ToSlash(err.Error())
	}
	var parts []string
	for _, k := range settings.All {
		if !numbers[k].IsSet() {
			continue
		}
		parts = append(parts, fmt.Sprintf("%s=%v %s", k.Name(), numbers[k].Value, filepath.ToSlash(config.Place(numbers[k].At))))
	}
	return strings.Join(parts, ", ")
}

func TestATurnsSettingsAreRead(t *testing.T) {
	const two, five = `{"retry": {"provider": {"maxRetries": 2}}}`, "{\r\n\"retry\": {\"provider\": {\"maxRetries\": 5}}}"
	for _, tc := range []struct {
		files       texts
		agent, want string
	}{
		{texts{ownSettings: ""}, "", ""},
		{texts{ownSettings: two, workspaceSettings: five}, "", "maxRetries=5 " + workspaceSettings + ":2"},
		{texts{ownSettings: two, workspaceSettings: `{"retry": null}`}, "", ""},
		{texts{ownSettings: `{"retry": {"maxDelayMs": 9, "maxRetries": 1}}`}, "", "maxRetryDelayMs=9 " + ownSettings + ":1"},
		{
			texts{"openclaw.json": `{agents: {defaults: {embeddedAgent: {projectSettingsPolicy: "ignore"}}}}`, ownSettings: two,
				workspaceSettings: five},
			"", "maxRetries=2 " + ownSettings + ":1",
		},
		{texts{"openclaw.json": `{agents: {entries: {a: {}, b: {}}}}`, "workspace-b/.openclaw/settings.json": two}, "b",
			"maxRetries=2 workspace-b/.openclaw/settings.json:1"},
		{texts{"openclaw.json": `{agents: {defaults: {workspace: "~/.openclaw/w"}}}`, "w/.openclaw/settings.json": two}, "",
			"maxRetries=2 w/.openclaw/settings.json:1"},
		{texts{"openclaw.json": `{agents: {defaults: {runRetries: {min: 1}}, list: [{id: "a", runRetries: {max: 3}}]}}`}, "",
			"max=3 openclaw.json:1"},
		{texts{ownSettings: `{"retry": {"provider": {"maxRetries": "3"}}}`}, "",
			ownSettings + ":1: retry.provider.maxRetries must be a whole number from 0 to 2147483647"},
		{texts{ownSettings + "/x": ""}, "", "cannot read " + ownSettings + ": it is not a regular file"},
	} {
		files := texts{"openclaw.json": "{}"}
		maps.Copy(files, tc.files)
		if got := describeNumbers(agentIn(t, files, tc.agent)); got != tc.want {
			t.Errorf("%v: got %q, want %q", tc.files, got, tc.want)
		}
	}
}

func TestSettingsMustBePlainJSON(t *testing.T) {
	for text, want := range (texts{"\ufeff{}": ":1: it starts with a byte order mark", "{\n// why\n}": ":2: this is not plain JSON",
		"{": ":1: this is not plain JSON", "[]": ":1: it holds an array"}) {
		c, agent := agentIn(t, texts{"openclaw.json": "{}", ownSettings: text}, "")
		_, err := settings.ReadTurn(c, agent)
		if _, typed := errors.AsType[*config.SettingsError](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestATurnsSettingsAreWrittenWhereTheyAreRead(t *testing.T) {
	both := effective.Inputs{Release: "2026.9.6"}.With(settings.MaxRetries, "2").With(settings.MaxRetryDelay, "0")
	for _, tc := range []struct {
		files, want texts
		in          effective.Inputs
	}{
		{texts{}, texts{
			ownSettings: "{\n  \"retry\": {\n    \"provider\": {\n      \"maxRetries\": 2,\n      \"maxRetryDelayMs\": 0\n    }\n  }\n}\n",
		}, both},
		{
			texts{ownSettings: `{"theme": "x"}`, workspaceSettings: `{"retry": {"maxDelayMs": 5}}`},
			texts{ownSettings: `{"theme": "x", "retry": { "provider": { "maxRetries": 2 } }}`, workspaceSettings: `{"retry": {"maxDelayMs": 0}}`},
			both,
		},
		{
			texts{"openclaw.json": `{auth: {$include: "auth.json"}}`, "auth.json": `{order: {}}`},
			texts{"auth.json": `{order: {}, cooldowns: { overloadedProfileRotations: 0 }}`},
			effective.Inputs{Release: "2026.7.1"}.With(settings.OverloadRotations, "0"),
		},
		{texts{workspaceSettings: `{"retry": null}`}, nil, both},
	} {
		files := texts{"openclaw.json": "{}"}
		maps.Copy(files, tc.files)
		c, _ := agentIn(t, files, "")
		changes, err := effective.Changes(c, tc.in)
		got := texts{}
		for _, change := range changes {
			got[filepath.ToSlash(change.File.Name)] = change.Text
			if _, existed := files[filepath.ToSlash(change.File.Name)]; existed == change.New {
				t.Errorf("%s: New is %t", change.File.Name, change.New)
			}
		}
		if !maps.Equal(got, tc.want) || (err != nil) != (tc.want == nil) {
			t.Errorf("%v: got %q, %v; want %q", tc.files, got, err, tc.want)
		}
	}
}
