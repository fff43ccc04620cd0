package keys_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/keys/keyschema"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

func parse(t *testing.T, text string) *syntax.Node {
	t.Helper()
	f, fault := syntax.Parse(&syntax.File{Text: text})
	if fault != nil {
		t.Fatalf("%s: %+v", text, fault)
	}
	return f.Root
}

// The reader trusts its text, so every line of it is read here.
func TestTheTablesAreAsTheRecorderWritesThem(t *testing.T) {
	var drafts []keytable.Draft
	for _, table := range keys.Recorded() {
		drafts = append(drafts, keytable.DraftOf(table))
	}
	releases, shapes := keytable.Write(drafts...)
	if releases != testkit.Read(t, "releases.txt") || shapes != testkit.Read(t, "shapes.txt") {
		t.Error("the files change when they are read and written again")
	}
}

func TestEveryTableWasTestedAgainstItsRelease(t *testing.T) {
	for _, table := range keys.Recorded() {
		if !table.Exact {
			t.Errorf("%s was only distilled: run recordkeys without -untested", table.Release)
		}
	}
	if latest := testkit.Target(t, release.Latest).Version; keys.Latest().Release != latest {
		t.Errorf("the newest table is of %s, but the latest release is %s", keys.Latest().Release, latest)
	}
}

func TestTheSimulatorsTraitsAgreeWithTheTables(t *testing.T) {
	for _, table := range keys.Recorded() {
		for key, trait := range map[string]release.Trait{"retry": release.RefusesBlock, "timeoutSeconds": release.RefusesOldKeys} {
			if refused := len(table.At("channels", "telegram", key)) == 0; refused != testkit.Target(t, table.Release).Has(trait) {
				t.Errorf("%s: the table refuses %s: %t, and the trait says otherwise", table.Release, key, refused)
			}
		}
	}
}

func TestWhichTableATargetGets(t *testing.T) {
	latest := keys.Latest().Release
	for version, want := range map[string]string{
		"2026.7.1": "2026.7.1 true", "2026.7.1-2": "2026.7.1 true", "2026.5.12": "2026.5.12 true", "latest": latest + " true",
		"2026.5.13": "2026.5.12 false", "2026.1.29": "2026.5.2 false", "2026.7.2-beta.3": "2026.7.1 false", "2026.7.2-beta.4": "2026.8.1 false",
		"2026.9.6+local": "2026.9.6 false", "2026.9.4-nova": "2026.9.4 false",
		"2026.9.4-beta.1": "2026.9.4 false", "2099.1.1": latest + " false", "documented": latest + " false",
	} {
		if table := keys.For(testkit.Target(t, version)); fmt.Sprint(table.Release, " ", table.Exact) != want {
			t.Errorf("%s: got %s %t, want %s", version, table.Release, table.Exact, want)
		}
	}
}

func TestWhatIsAtAPath(t *testing.T) {
	table := keys.For(testkit.Target(t, "2026.9.6"))
	for path, want := range map[string]string{
		"gateway.port": "[a whole number from 1 up to 65535]", "gateway.tailscale.mode": `["off", "serve" or "funnel"]`,
		"agents.defaults.model": "[a string an object]", "agents.defaults.model.fallbacks.7": "[a string]",
		"channels.telegram.accounts.any name.enabled": "[a boolean]", "plugins.entries.a.config.b.c": "[anything]", "$schema": "[a string]",
		"gateway.prot": "[]", "gateway.port.a": "[]", "bindings.a": "[]", "gateway.*": "[]",
	} {
		if got := fmt.Sprint(table.At(strings.Split(path, ".")...)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	if names := table.At("agents")[0].Names(); !slices.Equal(names, []string{"defaults", "entries", "ownership"}) ||
		table.At("agents", "list") == nil {
		t.Errorf("agents.list is to be accepted and not offered; got %v", names)
	}
}

func TestDistil(t *testing.T) {
	for schema, want := range map[string]string{
		`{type:"string",title:"T",description:"D",pattern:"^x",maxLength:3,minLength:2}`:       "0 string min:1",
		`{type:"integer",exclusiveMinimum:0,maximum:9}`:                                        "0 integer above:0 max:9",
		`{type:["string","null"]}`:                                                             "0 either string null",
		`{oneOf:[{const:"a b"},{anyOf:[{type:"boolean"},{enum:[1,null,"a b"]}]}]}`:             "0 enum \"a+b\" 1 null\n1 either 0 boolean",
		`{type:"array",items:[{type:"string"}],minItems:1}`:                                    "0 array min:1 *:any",
		`{type:"object",properties:{"a:b":{},title:{default:1}},required:["a:b","title","c"]}`: "0 object a%3Ab:any! title:any *:any",
		`{type:"object",properties:{a:{type:"null"}},additionalProperties:false}`:              "0 object a:null",
		`{type:"object",patternProperties:{},additionalProperties:false}`:                      "",
		`{anyOf:[{type:"string"},{$ref:"https://example.com/s.json"}]}`:                        "",
		`{enum:[[1]]}`: "",
	} {
		root, _, err := keyschema.Distil(parse(t, `{type:"object",properties:{a:`+schema+`}}`))
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		if _, shapes := keytable.Write(keytable.Draft{Root: keytable.NodeOf(root.Keys[0].Shape)}); strings.TrimSpace(shapes) != want {
			t.Errorf("%s: got %q, want %q", schema, shapes, want)
		}
	}
}

func TestAMalformedSchemaIsRefused(t *testing.T) {
	inRoot := func(schema string) string { return `{type:"object",properties:{a:` + schema + `}}` }
	for schema, want := range map[string]string{
		`[]`: "not the JSON Schema", `{gateway:{port:1}}`: "not the JSON Schema",
		inRoot(`7`): "must be an object", inRoot(`{type:"text"}`): "JSON types",
		inRoot(`{type:"object",properties:[]}`): "properties must be an object",
		inRoot(`{type:"number",minimum:"1"}`):   "minimum must be a number", inRoot(`{$ref:"#/definitions/a"}`): "cannot be followed",
		inRoot(`{enum:[` + strings.Repeat("1,", 2001) + `]}`): "limit of 2,000",
	} {
		if _, err := keyschema.Table(parse(t, schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", schema, err, want)
		}
	}
}

func TestAUsersSchemaGetsTheUnprintedKeys(t *testing.T) {
	own, err := keyschema.Table(parse(t, `{type:"object",additionalProperties:false,properties:{
		agents:{type:"object",additionalProperties:false,properties:{ownership:{},entries:{type:"object",
		additionalProperties:{type:"object",additionalProperties:false,properties:{name:{type:"string"}}}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"agents.list.0.name": true, "agents.list.0.contextTokens": true, "agents.entries.a.contextTokens": true,
		"agents.entries.a.id": false, "agents.list.0.model": false, "canvasHost": false,
	} {
		if got := own.At(strings.Split(path, ".")...) != nil; got != want {
			t.Errorf("%s accepted: %t, want %t", path, got, want)
		}
	}
}

// BenchmarkOpen is what the first look-up in a process pays.
func BenchmarkOpen(b *testing.B) {
	releases, shapes := testkit.Read(b, "releases.txt"), testkit.Read(b, "shapes.txt")
	for b.Loop() {
		keys.Read(releases, shapes)
	}
}

// Ajv's strict mode refuses a schema with a keyword that it does not know, a keyword without the type that it applies to,
// a list of types, an "if" with no branch, or a required key that is not among the properties beside it.
func TestTheExportPassesAjvsStrictMode(t *testing.T) {
	typesOf := map[string]string{
		"$schema": "", "$ref": "", "title": "", "definitions": "", "type": "", "enum": "", "anyOf": "", "if": "", "else": "",
		"properties": "object", "additionalProperties": "object", "required": "object", "items": "array", "minItems": "array",
		"maxItems": "array", "minLength": "string", "pattern": "string", "minimum": "number integer", "maximum": "number integer",
		"exclusiveMinimum": "number integer", "exclusiveMaximum": "number integer",
	}
	var check func(schema *syntax.Node, kind string)
	check = func(schema *syntax.Node, kind string) {
		kind = cmp.Or(schema.Get("type").AsString(), kind)
		for _, m := range schema.Members() {
			types, isKnown := typesOf[m.Key]
			if !isKnown || types != "" && !slices.Contains(strings.Fields(types), kind) ||
				m.Key == "type" && m.Value.Kind() != syntax.String || m.Key == "if" && schema.Get("else") == nil {
				t.Fatalf("%s is refused in %s", m.Key, schema.Text())
			}
		}
		for _, name := range schema.Get("required").Items() {
			if schema.Get("properties", name.AsString()) == nil {
				t.Fatalf("%s is required and not defined in %s", name.Text(), schema.Text())
			}
		}
		for _, same := range append([]*syntax.Node{schema.Get("if"), schema.Get("else")}, schema.Get("anyOf").Items()...) {
			if same != nil {
				check(same, kind)
			}
		}
		inner := []syntax.Member{{Value: schema.Get("items")}, {Value: schema.Get("additionalProperties")}}
		for _, m := range slices.Concat(inner, schema.Get("properties").Members(), schema.Get("definitions").Members()) {
			if m.Value != nil {
				check(m.Value, "")
			}
		}
	}
	for _, table := range []*keys.Table{keys.Recorded()[0], keys.WithRetryBlock(), keys.Latest()} {
		check(parse(t, keyschema.Export(table)), "")
	}
}

func TestWhichValuesAreShown(t *testing.T) {
	for setting, want := range map[string]bool{
		`bindings.0.agentId="wrk"`: true, `gateway.port="18789"`: true, `gateway.bind="LAN"`: true, `gateway.auth.mode="token"`: true,
		`agents.defaults.model="anthropic/claude-sonnet-4-5-20250929"`: true, `agents.defaults.model.fallbacks.1="opnai/gpt-5.4"`: true,
		`agents.defaults.workspace="~/bot"`: true, `agents.defaults.timeoutSeconds=8640000`: true, `channels.telegram.streaming="partial"`: true,
		`agents.defaults.memorySearch.provider="openai"`: true, `gateway.auth.token="${GATEWAY_TOKEN}"`: true,
		`models.providers.lab.baseUrl="http://127.0.0.1:11434/v1"`: true, `channels.telegram.allowFrom.0="*"`: true,

		`gateway.auth.token="hunter"`: false, `gateway.auth.password="open"`: false, `gateway.auth="hunter"`: false, `gateway.prot=4711`: false,
		`env.vars.TZ="UTC"`: false, `env.TZ="UTC"`: false, `mcp.servers.a.headers.A="b"`: false, `mcp.servers.a.args.1="hunter"`: false,
		`plugins.entries.a.config.b="c"`: false, `skills.entries.a.apiKey="b"`: false, `channels.telegram.allowFrom.0="alice"`: false,
		`bindings.0.match.peer.id="alice"`: false, `bindings.0.match.guildId="123456789012"`: false,
		`channels.signal.account="+15555550123"`:      false,
		`agents.defaults.workspace="/home/alice/bot"`: false, `agents.defaults.model="openai/sk-Zx9Qw8Er7Ty6Ui5Op4As"`: false,
		`mcp.servers.a.url="https://bob:hunter@a.example"`: false, `mcp.servers.a.url="https://a.example?k=hunter"`: false,
		`channels.telegram.name="1000:fake-bot-token"`: false, `channels.telegram.name="my password is hunter"`: false,
	} {
		path, value, _ := strings.Cut(setting, "=")
		if got := keys.MayShow(strings.Split(path, "."), parse(t, value)); got != want {
			t.Errorf("%s: got %t", setting, got)
		}
	}
}
