package lint_test

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
)

func TestModelRules(t *testing.T) {
	const (
		sameProvider = `agents: {defaults: {model: {primary: "anthropic/a", fallbacks: ["anthropic/b"]}}}`
		fallsBack    = `defaults: {model: {primary: "anthropic/a", fallbacks: ["openai/b"]}}`
		oneProfile   = `, auth: {profiles: {x: {provider: "anthropic"}}}`
		inlineKey    = `, models: {providers: {anthropic: {apiKey: "k"}}}`
	)
	opus := provider.CatalogOf(testkit.Target(t, "2026.9.6")).Aliased("opus")
	builtInAlias := `agents: {defaults: {model: {primary: "` + opus + `", fallbacks: ["opus"]}, models: {"` + opus + `": {}}}}`
	for _, tc := range []struct{ config, settings, on, want string }{
		{`agents: {` + fallsBack + `, entries: {a: {}, b: {model: {primary: "openai/c"}}}}`, "", "2026.9.6", "warning agent-drops-fallbacks"},
		{`agents: {` + fallsBack + `, entries: {b: {model: {primary: "openai/c", fallbacks: []}}}}`, "", "2026.9.6", ""},
		{`agents: {entries: {b: {model: "openai/c"}}}`, "", "2026.9.6", ""},
		{`agents: {defaults: {model: {primary: "x", fallbacks: ["openai/b"]}, models: {"openai/b": {alias: "x"}}}}`, "", "documented",
			"warning repeated-fallback"},
		{sameProvider, "", "2026.9.6", ""},
		{`agents: {defaults: {model: "opnai/gpt-5.4"}}`, "", "documented 2026.5.2 2026.7.1 2026.9.6", "warning needs-plugin"},
		{`agents: {entries: {a: {model: {primary: "openai/a", fallbacks: ["acme/b"]}}}}`, "", "2026.9.6", "warning needs-plugin"},
		{`agents: {defaults: {model: "acme/b"}}, plugins: {entries: {acme: {}}}`, "", "2026.9.6", ""},
		{`agents: {defaults: {model: "acme/b"}}, models: {providers: {acme: {baseUrl: "http://a", models: []}}}`, "", "2026.9.6", ""},
		{`agents: {defaults: {model: "${UNSET}/b"}}`, "", "2026.9.6", ""},
		{`agents: {defaults: {model: "openai-codex/gpt-5.4"}}`, "", "2026.9.6", "warning needs-plugin"},
		{`agents: {defaults: {model: "openai-codex/gpt-5.4"}}`, "", "2026.5.2", ""},
		{`agents: {defaults: {model: "claude-opus-4-5"}}`, "", "2026.9.6", "warning needs-plugin"},
		{`agents: {defaults: {model: "claude-opus-4-5"}}` + oneProfile, "", "2026.9.6", ""},
		{`agents: {defaults: {model: {primary: "anthropic/a", fallbacks: ["gpt-5.4"]}}}`, "", "2026.9.6", "warning needs-plugin"},
		{`agents: {defaults: {model: "gpt-5.4"}}`, "", "2026.9.6", ""},
		{`agents: {defaults: {model: "b"}}, models: {providers: {acme: {baseUrl: "http://a", models: [{id: "b", name: "b"}]}}}`,
			"", "2026.9.6", ""},
		{strings.ReplaceAll(sameProvider+inlineKey, "anthropic", "ollama"), "", "2026.9.6", ""},
		{builtInAlias, "", "2026.9.6", "warning repeated-fallback"},
		{sameProvider + oneProfile, "", "documented 2026.7.1 2026.9.6", "warning fallback-shares-key"},
		{sameProvider + `, auth: {order: {anthropic: ["x", "y"]}}`, "", "2026.9.6", ""},
		{strings.Replace(sameProvider, `]`, `, "openai/c"]`, 1) + oneProfile, "", "2026.9.6", "note fallback-shares-key"},
		{strings.ReplaceAll(sameProvider+oneProfile, "anthropic", "openrouter"), "", "2026.9.6", ""},
		{sameProvider + inlineKey, "", "2026.9.6", "warning fallback-shares-key"},
		{sameProvider + inlineKey, "", "2026.7.1", ""},
		{"", `{"retry": {"provider": {"maxRetries": 1, "timeoutMs": 1}}, "theme": "x"}`, "2026.9.1 2026.9.6", ""},
		{"", `{"retry": {"provider": {"maxRetries": 1}}}`, "2026.7.1 2026.8.2", "warning ignored-setting"},
		{"", `{"retry": {"maxDelayMs": 1}}`, "2026.9.6", ""},
		{"", `{"retry": {"maxDelayMs": 1}}`, "2026.9.5", "warning ignored-setting"},
		{"", `{"retry": {"enabled": false, "provider": {"maxRetrys": 1}}}`, "2026.9.6", "warning ignored-setting, warning ignored-setting"},
		{"", `{retry: {}}`, "2026.9.6", "warning ignored-setting"},
	} {
		c, err := (&lint.Rule{Example: "{" + tc.config + "}", ExampleSettings: tc.settings}).LoadExample()
		if err != nil {
			t.Fatal(err)
		}
		for version := range strings.FieldsSeq(tc.on) {
			var got []string
			for _, f := range lint.Check(c, testkit.Target(t, version), lint.Options{}) {
				if strings.Contains(f.Rule(), "fallback") || f.Rule() == "ignored-setting" || f.Rule() == "needs-plugin" {
					got = append(got, string(f.Severity)+" "+f.Rule())
				}
			}
			if strings.Join(got, ", ") != tc.want {
				t.Errorf("%s %s on %s: got %q, want %q", tc.config, tc.settings, version, got, tc.want)
			}
		}
	}
}
