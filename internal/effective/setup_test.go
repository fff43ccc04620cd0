package effective_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

func TestNothingOutsideCanChangeASetup(t *testing.T) {
	in := effective.Inputs{Draw: new(0.5)}.With(settings.Attempts, "5")
	s := resolve(t, config.Loader{}.Defaults(), in)
	*in.Draw, *s.Inputs().Draw = 0.6, 0.7
	_, err := s.WithScript("503").With(settings.Of(settings.Attempts, "7"))
	if got := s.Inputs(); err != nil || *got.Draw != 0.5 || got.Script != "" || s.Value(settings.Attempts) != "5" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestNoticesHaveKinds(t *testing.T) {
	c := load(t, "{ channels: { telegram: { retry: {}, accounts: { a: {}, b: { timeoutSeconds: 9 } } } } }")
	for _, tc := range []struct {
		in   effective.Inputs
		want []item.Topic
	}{
		{effective.Inputs{}, nil},
		{effective.Inputs{Account: "c", Settings: settings.Of(settings.SDKCap, "5")},
			[]item.Topic{effective.UnknownAccount, effective.UnusedOverride}},
		{effective.Inputs{Release: "latest"}, []item.Topic{effective.RetiredBlock, effective.RetiredTimeout}},
		{effective.Inputs{Settings: settings.Of(settings.MaxDelay, "1")}, []item.Topic{effective.MaximumRaised}},
		{effective.Inputs{Channel: sim.OpenAI, Settings: settings.Of(settings.SDKCap, "5m")}, []item.Topic{effective.MisreadCap}},
	} {
		s, err := effective.Resolve(c, tc.in)
		if err != nil {
			t.Fatal(err)
		}
		var got []item.Topic
		for _, notice := range s.Notices() {
			got = append(got, notice.Topic)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%+v: got %v", tc.in, s.Notices())
		}
	}
}

func load(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Loader{}.Load(&syntax.File{Name: "c.json", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func resolve(t *testing.T, c *config.Config, in effective.Inputs) *effective.Setup {
	t.Helper()
	s, err := effective.Resolve(c, in)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnAccountsStreamingReplacesTheChannels(t *testing.T) {
	c := load(t, `{ channels: { telegram: { streaming: { mode: "block" }, webhookUrl: "https://example.invalid",
		accounts: { inherits: {}, own: { streaming: { mode: " Off" }, webhookUrl: "" }, bare: { streaming: {} },
old: { streaming: false } } } } }`)
	for account, want := range map[string]string{
		"inherits": "block c.json:1 true", "own": "off c.json:2 false", "bare": "partial default true", "old": "off c.json:3 true",
	} {
		s := resolve(t, c, effective.Inputs{Release: "2026.7.1", Account: account})
		if d := s.Delivery(); fmt.Sprint(d.Streaming, " ", d.StreamingFrom, " ", d.Webhook != nil) != want {
			t.Errorf("%s: %+v", account, d)
		}
	}
}

func TestStreamingIsWrittenWhereItIsRead(t *testing.T) {
	for _, tc := range []struct{ account, before, after string }{
		{"", `{ name: "x" }`, `{ name: "x", streaming: { mode: "off" } }`},
		{"", `{ streaming: "partial" }`, `{ streaming: "off" }`},
		{"a", `{ streaming: { mode: "block" }, accounts: { a: { name: "x" } } }`,
			`{ streaming: { mode: "block" }, accounts: { a: { name: "x", streaming: { mode: "off" } } } }`},
		{"", `{ accounts: { default: { streaming: { mode: "block" } } } }`, `{ accounts: { default: { streaming: { mode: "off" } } } }`},
		{"a", `{ streaming: { chunkMode: "newline" }, accounts: { a: {} } }`, ""},
	} {
		wrap := func(telegram string) string { return "{ channels: { telegram: " + telegram + " } }" }
		in := effective.Inputs{Release: "2026.7.1", Account: tc.account, Settings: settings.Of(settings.Streaming, "off")}
		changes, err := effective.Changes(load(t, wrap(tc.before)), in)
		if (err != nil) != (tc.after == "") || err == nil && changes[0].Text != wrap(tc.after) {
			t.Errorf("%s: %+v, %v", tc.before, changes, err)
		}
	}
}
