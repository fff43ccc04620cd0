package lsp

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func (e *editor) hover(name, text string) string {
	e.Helper()
	return decoded[hover](e, e.ask("textDocument/hover", e.write(name, text))).Contents.Value
}

const chain = `{ primary: "anthropic/claude-sonnet-4-5-20250929", fallbacks: ["¦openai/gpt-5.4"] }`

func TestHover(t *testing.T) {
	accounts := func(members string) string {
		return stamped("2026.7.1", "channels: { discord: { "+members+" } }")
	}
	e := ready(t, nil)
	for text, want := range map[string]string{
		withBlock("¦attempts: 4, minDelayMs: 1000, jitter: 0"):                                "it waits 1 s, 2 s and 4 s, and then gives up",
		withBlock("attempts: 1¦"):                                                             "it is not sent again",
		withBlock("attempts: 99¦, minDelayMs: 9000, maxDelayMs: 9000, jitter: 0"):             "9 s, 9 s and so on",
		withBlock("¦attempts: 0"):                                                             "Mend the config's errors",
		withBlock("¦attempts: ?"):                                                             "attempts takes a whole number from 1",
		accounts("retry: { attempts: 2 }, accounts: { a: { ¦retry: {} }, b: {} }"):            "discord, account a: attempts 3 (default)",
		accounts("¦retry: { attempts: 2 }, accounts: { a: { retry: {} }, b: {} }"):            "discord, account b: attempts 2",
		accounts("accounts: { '15555550123': { ¦retry: {} }, b: {} }"):                        "account ***",
		accounts("¦retry: { attempts: 2 }, accounts: { a: { retry: {} } }"):                   "No account uses this block",
		"{ channels: { telegram: { ¦retry: { attempts: 9 } } } }":                             "OpenClaw as documented (by default)",
		"{ agents: { defaults: { model: " + chain + " } } }":                                  "by default; assumes agentRuntime.id",
		stamped("2026.9.6", "agents: { entries: { a: { model: "+chain+" } } }"):               "anthropic/claude-sonnet-4-5-20250929",
		stamped("2026.7.1", "agents: { list: [{ id: 'a' }, { id: 'b', model: "+chain+" }] }"): "Agent b ",
	} {
		if got := e.hover(mainFile, text); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", text, want, got)
		}
	}
	for _, text := range []string{"{ ¦ }", "{ /* ¦gateway */ }", "{ ¦nothing: 1 }", "{ gateway: { port: ¦1 } }"} {
		if got := e.hover(mainFile, text); got != "" {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestHoverShowsWhatPolicyDoes(t *testing.T) {
	e := ready(t, nil)
	for text, in := range map[string]effective.Inputs{
		stamped("2026.7.1", "channels: { discord: { ¦retry: { attempts: 6 } } }"): {Channel: sim.Discord},
		stamped("2026.9.6", "agents: { defaults: { model: "+chain+" } }"):         {Operation: channel.Run},
	} {
		got := e.hover(mainFile, text)
		c, _ := config.Loader{}.Load(&syntax.File{Text: e.texts[mainFile]})
		k, err := whatif.Resolve(c, in)
		if err != nil {
			t.Fatal(err)
		}
		whole, err := k.Whole()
		if err != nil {
			t.Fatal(err)
		}
		var want strings.Builder
		render.WholeTable(page.Terminal(&want, paint.Palette{}), whole.Table(whole.Effects()))
		if !strings.Contains(got, want.String()) {
			t.Errorf("want\n%s\nin\n%s", &want, got)
		}
	}
}

func TestHoverInAnIncludedFile(t *testing.T) {
	e := ready(t, map[string]string{mainFile: withBlock("$include: 'retry.json5', attempts: 2")})
	if got := e.hover("retry.json5", "{ ¦minDelayMs: 3000, jitter: 0 }"); !strings.Contains(got, "it waits 3 s, and then") {
		t.Error(got)
	}
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	e := start(t, Options{}, nil)
	e.ask("initialize", `{"capabilities":{"textDocument":{"hover":{"contentFormat":["markdown"]}}}}`)
	got := e.hover(mainFile, "{ agents: { defaults: { ¦model: 'openai/![a](b)<i>\\n```\\u001b' } } }")
	isCode := false
	for line := range strings.Lines(got) {
		if strings.HasPrefix(line, "```") {
			isCode = !isCode
		}
		if strings.Contains(line, "\x1b") || !isCode && (strings.Contains(line, "![") || strings.Contains(line, "<i>")) {
			t.Errorf("%q", line)
		}
	}
	if isCode || !strings.Contains(got, "(b)") {
		t.Error(got)
	}
}

func TestATokenIsNeverShown(t *testing.T) {
	e := ready(t, nil)
	for _, members := range []string{
		"channels: { telegram: { botToken: ¦@ } }",
		"channels: { telegram: { botToken: @, ¦retry: { attempts: @ } } }",
		"channels: { telegram: { accounts: { @: { ¦retry: { attempts: 2 } } } } }",
		"channels: { telegram: { retry: { ¦@: 1 } } }",
		"gateway: { ¦bind: @, port: @, @: 1 }",
		"env: { vars: { ¦@: 1, OPENCLAW_SDK_RETRY_MAX_WAIT_SECONDS: @ } }",
		"gateway: { $include: ¦@ }",
		"agents: { defaults: { ¦model: @ } }",
		"agents: { defaults: { ¦model: { primary: 'openai/a', fallbacks: [@, @] } } }",
		"agents: { list: [{ id: @, ¦model: 'openai/a' }] }",
		"auth: { profiles: { @: { provider: 'openai', mode: 'token' } } }, agents: { defaults: { ¦model: 'openai/a' } }",
	} {
		for _, written := range []string{token, quoted(token), quoted(token + "/a"), `"${SECRET}"`} {
			for _, version := range []string{"2026.7.1", "2026.9.6"} {
				e.heard.Reset()
				cursor := e.write(mainFile, stamped(version, strings.ReplaceAll(members, "@", written)))
				e.ask("textDocument/hover", cursor)
				e.ask("textDocument/completion", cursor)
				if heard := e.heard.String(); strings.Contains(strings.ToLower(heard), strings.ToLower(token[12:30])) {
					t.Errorf("%s:\n%s", e.texts[mainFile], heard)
				}
			}
		}
	}
}

func BenchmarkHover(b *testing.B) {
	text := testkit.Read(b, testkit.Path("testdata", "bench", mainFile))
	for _, key := range []string{"attempts", "fallbacks"} {
		b.Run(key, func(b *testing.B) {
			e := ready(b, nil)
			cursor := e.write(mainFile, strings.Replace(text, key, "¦"+key, 1))
			for b.Loop() {
				e.ask("textDocument/hover", cursor)
			}
		})
	}
}
