package wholeschema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

func load(tb testing.TB, text string, env map[string]string) *config.Config {
	tb.Helper()
	variables := map[string]string{"HOME": "/nonexistent"}
	for name, value := range env {
		variables[name] = value
	}
	c, err := config.Loader{Env: config.Ambient(testkit.Variables(variables), "")}.Load(&syntax.File{Name: "openclaw.json", Text: text})
	if err != nil || c.Root == nil {
		tb.Fatalf("%s does not load: %v", text, err)
	}
	return c
}

func tableOf(tb testing.TB, version string) *keys.Table {
	tb.Helper()
	return keys.For(testkit.Target(tb, version))
}

func apartFromStart(findings []wholeschema.Finding) []wholeschema.Finding {
	return slices.DeleteFunc(findings, func(f wholeschema.Finding) bool { return f.Kind == wholeschema.StartBlocked })
}

func TestRecordedVerdicts(t *testing.T) {
	type verdict struct {
		ID, OpenClaw, Config string
		Env                  map[string]string
		// Undecided marks a refusal that the file alone does not show.
		Undecided bool
		Want      struct {
			Valid bool
			Paths []string
		}
	}
	for _, tc := range testkit.Recorded[verdict](t, "keys") {
		findings := wholeschema.Check(load(t, tc.Config, tc.Env), tableOf(t, tc.OpenClaw))
		switch i := slices.IndexFunc(findings, wholeschema.Finding.Refused); {
		case i >= 0 && tc.Want.Valid:
			t.Errorf("%s on %s: a false error: %s", tc.ID, tc.OpenClaw, findings[i].Message())
		case i < 0 && !tc.Want.Valid && !tc.Undecided:
			t.Errorf("%s on %s: no error, but OpenClaw refuses %q", tc.ID, tc.OpenClaw, tc.Want.Paths)
		}
	}
}

func TestWhatTheUserIsTold(t *testing.T) {
	table := tableOf(t, "2026.9.6")
	for _, tc := range []struct{ config, at, message, help string }{
		{`gateway:{prot:1}`, "prot", "there is no key gateway.prot", "did you mean port?"},
		{`channels:{telegram:{bot_token:"x"}}`, "bot_token", "there is no key channels.telegram.bot_token", "did you mean botToken?"},
		{`agents:{workspace:"x"}`, "workspace", "there is no key agents.workspace", "it belongs at agents.defaults.workspace"},
		{`gateway:{auth:{bind:"lan"}}`, "bind", "there is no key gateway.auth.bind", "it belongs at gateway.bind"},
		{`agents:{bindings:[]}`, "bindings", "there is no key agents.bindings", "it belongs at the top level"},
		{`telegram:{}`, "telegram", "there is no top-level key telegram", "it belongs at channels.telegram"},
		{`_comment:"x"`, "_comment", "there is no top-level key _comment", "write // before the text"},
		{`gateway:{tailscale:{mode:"Serve"}}`, `"Serve"`, `gateway.tailscale.mode must be "off", "serve" or "funnel"`, `did you mean "serve"?`},
		{`gateway:{port:"80"}`, `"80"`, "gateway.port must be a whole number from 1 up to 65535, not a string", "remove the quotes"},
		{`gateway:{port:"${P}"}`, `"${P}"`, "not a string", "always gives a string"},
		{`gateway:{port:1.5}`, "1.5", "not a fraction", ""},
		{`gateway:{port:null}`, "null", "not null", "remove the key"},
		{`gateway:{port:NaN}`, "NaN", "must be a whole number", ""},
		{`gateway:{bind:"${B:-lan}"}`, `"${B:-lan}"`, "gateway.bind must be", "does not read"},
		{`agents:{defaults:{model:{fallbacks:"a/b"}}}`, `"a/b"`, "must be an array, not a string", "put it in [ ]"},
		{`agents:{defaults:{model:["a/b"]}}`, "model", "must be a string or an object, not an array", ""},
		{`gateway:{auth:{token:{source:"file",id:"/x"}}}`, "token", "gateway.auth.token.provider is missing", "add it"},
		{`gateway:{auth:{token:{source:"exe",provider:"a",id:"x"}}}`, `"exe"`, `"env", "file", "exec" or "store"`, `did you mean "exec"?`},
		{`tools:{exec:{mode:"ask",ask:"off"}}`, `"ask"`, "tools.exec.mode cannot stand beside security or ask", "remove either"},
		{`gateway:{bind:"$${B}"}`, `"$${B}"`, "gateway.bind must be", "is an escape"},
		{`channels:{telegram:{streaming:"off"}}`, `"off"`, "must be an object", `write { mode: "off" }`},
		{`channels:{discrod:{}}`, "discrod", "there is no built-in channel discrod", "did you mean discord?"},
	} {
		c := load(t, "{"+tc.config+"}", nil)
		findings := apartFromStart(wholeschema.Check(c, table))
		if len(findings) != 1 {
			t.Errorf("%s: got %d findings", tc.config, len(findings))
			continue
		}
		f := findings[0]
		help := wholeschema.Advise(table, f).Help
		if !f.Refused() || f.Span.Text() != tc.at || !strings.Contains(f.Message(), tc.message) || !strings.Contains(help, tc.help) {
			t.Errorf("%s: got %q and %q at %s, refused %t", tc.config, f.Message(), help, f.Span.Text(), f.Refused())
		}
	}
}

func TestWhatAnUnknownKeyIsTakenFor(t *testing.T) {
	for _, tc := range []struct{ config, help, fix string }{
		// The same name elsewhere counts only if the value suits the place.
		{`providers:{google:{model:"a",default:true}}`, "", ""},
		{`providers:{a:{baseUrl:"http://a",models:[]}}`, "it belongs at models.providers", "models.providers"},
		{`mode:"unattended"`, "", ""},
		{`mode:"remote"`, "it belongs at gateway.mode", "gateway.mode"},
		{`agents:{defaults:{tools:["read"]}}`, "", ""},
		{`agents:{defaults:{tools:{allow:["read"]}}}`, "it belongs at the top level", "tools"},
		{`ui:{auth:{type:"token"}}`, "", ""},
		{`gateway:{enabled:true,controlUi:{}}`, "", ""},
		{`channels:{telegram:{streaming:{enabled:true}}}`, "", ""},
		{`gateway:{password:"a"}`, "it belongs at gateway.auth.password or gateway.remote.password", ""},
		{`gateway:{password:"a",auth:{}}`, "it belongs at gateway.auth.password", ""},
		{`agents:{defaults:{fallbacks:["a/b"]}}`, "it belongs at agents.defaults.model.fallbacks", ""},
		{`talk:{apiKey:"a"}`, "it belongs at talk.providers.NAME.apiKey", ""},
		{`channels:{telegram:{streamMode:"off"}}`, "it belongs at channels.telegram.streaming.mode", "channels.telegram.streaming.mode"},
		{`channels:{telegram:{streamMode:"fast"}}`, "", ""},
		{`agent:{workspace:"a",invented:1}`, "it belongs at agents.defaults", "agents.defaults"},
		{`agent:{defaults:{}}`, "did you mean agents?", "agents"},
		// An entry one level too high.
		{`agents:{main:{model:"a/b",soul:"a"}}`, "it looks like one of agents.entries, and belongs there", ""},
		{`mcp:{files:{command:"a"}}`, "it looks like one of mcp.servers, and belongs there", ""},
		{`skills:{watch:{enabled:true,every:1}}`, "", ""},
		// Another name for a key that is missing.
		{`agents:{list:[{agentId:"a"}]}`, "did you mean id?", "id"},
		{`channels:{telegram:{token:"a"}}`, "did you mean botToken?", "botToken"},
		{`channels:{discord:{botToken:"a"}}`, "did you mean token?", "token"},
		{`channels:{telegram:{token:"a",botToken:"b"}}`, "", ""},
		{`channels:{telegram:{voiceEnabled:true}}`, "", ""},
	} {
		table := tableOf(t, "2026.9.6")
		findings := wholeschema.Check(load(t, "{"+tc.config+"}", nil), table)
		unknown := slices.IndexFunc(findings, func(f wholeschema.Finding) bool { return f.Kind == wholeschema.UnknownKey })
		if a := wholeschema.Advise(table, findings[unknown]); a.Help != tc.help || a.Key+strings.Join(a.Place, ".") != tc.fix {
			t.Errorf("%s: got %+v", tc.config, a)
		}
	}
}

func TestWhatIsInDoubt(t *testing.T) {
	const foreign = `plugins:{allow:["acme"]},`
	for _, tc := range []struct {
		config, on string
		want       wholeschema.Doubt
	}{
		{`gateway:{prot:1}`, "2099.1.1", wholeschema.OtherRelease},
		{`gateway:{bind:"${UNSET}",tailscale:{mode:"serve"}}`, "2026.9.6", wholeschema.Environment},
		{`channels:{slack:{a:1}}`, "2026.9.6", wholeschema.Certain},
		{`plugins:{allow:["Browser","slack"]},channels:{slack:{a:1}}`, "2026.9.6", wholeschema.Certain},
		{foreign + `channels:{slack:{a:1}}`, "2026.9.6", wholeschema.ForeignPlugin},
		{foreign + `channels:{telegram:{a:1}}`, "2026.9.6", wholeschema.Certain},
		{foreign + `channels:{telegran:{}}`, "2026.9.6", wholeschema.ForeignPlugin},
		{`plugins:{load:{paths:["p"]}},channels:{Slack:{}}`, "2026.9.6", wholeschema.ForeignPlugin},
		{`agents:{defaults:{heartbeat:{target:"telegran"}}}`, "2026.9.6", wholeschema.ForeignPlugin},
		{foreign + `tools:{web:{search:{provider:"brave"}}}`, "2026.9.6", wholeschema.ForeignPlugin},
		{`broadcast:{"+15550100":["b"]}`, "2026.7.1", wholeschema.Tolerated},
		{`channels:{lime:{}}`, "2026.9.6", wholeschema.ForeignPlugin},
		{`channels:{telegram:{dmPolicy:"open"}}`, "2026.9.6", wholeschema.Tolerated},
	} {
		findings := apartFromStart(wholeschema.Check(load(t, "{"+tc.config+"}", nil), tableOf(t, tc.on)))
		if len(findings) != 1 || findings[0].Doubt != tc.want {
			t.Errorf("%s on %s: got %+v, want doubt %d", tc.config, tc.on, findings, tc.want)
		}
	}
}

func TestNoPrivateValueIsShown(t *testing.T) {
	c := load(t, `{gateway:{mode:"${M}",hunt:"hunter",auth:"hunter",bind:"1000:hunter2"},bindings:[{agentId:"1000:hunter2",`+
		`match:{channel:"a"}}]}`,
		map[string]string{"M": "hunter"})
	findings := wholeschema.Check(c, keys.Latest())
	if len(findings) != 5 {
		t.Errorf("got %d findings, want 5", len(findings))
	}
	for _, f := range findings {
		if told := f.Message() + wholeschema.Advise(keys.Latest(), f).Help; strings.Contains(told, "hunter") {
			t.Error(told)
		}
	}
}

// The recorder put the same examples to each release that has the rule.
func TestEachRefinementTellsItsExamplesApart(t *testing.T) {
	for r := range wholeschema.Refinements() {
		rule := keys.Rule(r.Field("rule"))
		i := slices.IndexFunc(keys.Recorded(), func(table *keys.Table) bool { return table.Has(rule) })
		if i < 0 && rule != "" {
			t.Errorf("no release has %s", rule)
		}
		if i < 0 || r.Field("keeps") == "" {
			continue
		}
		// Any key is let through, so that only the refinement can find fault.
		open := keys.Table{Exact: true, Rules: (&keys.Node{Kind: keys.Enum, Choices: []keys.Value{string(rule)}}).Shape()}
		for field, want := range map[string]bool{"breaks": true, "keeps": false} {
			for decoder := json.NewDecoder(strings.NewReader(r.Field(field))); decoder.More(); {
				var example json.RawMessage
				if err := decoder.Decode(&example); err != nil {
					t.Fatalf("%s: %v", rule, err)
				}
				text := string(example)
				for _, step := range slices.Backward(strings.Split(strings.Fields(r.Field("at"))[0], ".")) {
					key, _, _ := strings.Cut(strings.ReplaceAll(step, "*", "a"), "|")
					text = fmt.Sprintf("{%q:%s}", key, text)
				}
				isFound := func(f wholeschema.Finding) bool { return strings.Contains(f.Message(), r.Field("says")) }
				if slices.ContainsFunc(wholeschema.Check(load(t, text, nil), &open), isFound) != want {
					t.Errorf("%s %s %s, but the check disagrees", text, field, rule)
				}
			}
		}
	}
}

func TestRecordedStarts(t *testing.T) {
	type start struct {
		ID, OpenClaw, Config string
		Env                  map[string]string
		Want                 struct{ Gateway string }
	}
	for _, tc := range testkit.Recorded[start](t, "starts") {
		findings := wholeschema.Check(load(t, tc.Config, tc.Env), tableOf(t, tc.OpenClaw))
		if starts := tc.Want.Gateway == "starts"; starts != (len(findings) == 0) || slices.ContainsFunc(findings, wholeschema.Finding.Refused) {
			t.Errorf("%s on %s: the gateway %s, and the findings are %+v", tc.ID, tc.OpenClaw, tc.Want.Gateway, findings)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, bytes := range []int{4 << 10, 512 << 10, 5 << 20} {
		var accounts strings.Builder
		for i := 0; accounts.Len() < bytes; i++ {
			fmt.Fprintf(&accounts, `a%d:{botToken:"x",dmPolicy:"pairing",allowFrom:[1,"2"],textChunkLimit:4000,groups:{g:{requireMention:true}}},`,
				i)
		}
		c := load(b, "{channels:{telegram:{accounts:{"+accounts.String()+"}}}}", nil)
		b.Run(fmt.Sprint(bytes>>10, "KB"), func(b *testing.B) {
			b.SetBytes(int64(bytes))
			for b.Loop() {
				wholeschema.Check(c, keys.Latest())
			}
		})
	}
}
