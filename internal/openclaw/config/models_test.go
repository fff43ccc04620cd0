package config_test

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

func agentIn(t *testing.T, files texts, id string) (*config.Config, config.Agent) {
	t.Helper()
	c := load(t, inHome(t, files, nil, ""))
	agent, err := c.Agent(id)
	if err != nil {
		t.Fatal(err)
	}
	return c, agent
}

func TestDefaultAccountFollowsTheDefaultAgent(t *testing.T) {
	const rest = `bindings: [
		{agentId: "main", match: {channel: "telegram", accountId: "two"}}, {agentId: "work", match: {channel: "telegram", accountId: "three"}}],
		channels: {telegram: {accounts: {one: {botToken: "1:x"}, two: {botToken: "2:x"}, three: {botToken: "3:x"}}}}`
	for agents, want := range map[string]string{
		`entries: {main: {}, work: {default: true}}`:           "work three",
		`list: [{id: "main"}, {id: "work", default: true}]`:    "work three",
		`ownership: "explicit", entries: {work: {}, main: {}}`: "main one",
		`ownership: "explicit", entries: {work: {}}`:           "work three",
	} {
		c, agent := agentIn(t, texts{"openclaw.json": "{agents: {" + agents + "}, " + rest + "}"}, "")
		if got := agent.ID + " " + c.Accounts(channel.Telegram, release.Newest().Traits).Default(); got != want {
			t.Errorf("%s: got %s, want %s", agents, got, want)
		}
	}
}

func TestAPastedTokenIsNotRepeated(t *testing.T) {
	const token = "sk-ant-api03-Zk3J9xQ2mL8vB7nR4tY6wE1uI5oP0aSd"
	c, _ := agentIn(t, texts{"openclaw.json": "{}"}, "")
	if _, err := c.Agent(token); err == nil || strings.Contains(err.Error(), token) {
		t.Errorf("got %v", err)
	}
}
