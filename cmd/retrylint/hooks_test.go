package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

// Each hook that takes files is run as pre-commit runs it: its entry, the user's args, and the staged files that its filter passes.
func TestTheHooksThatCheck(t *testing.T) {
	const stamp = `meta: { lastTouchedVersion: "2026.7.1" }`
	repository := t.TempDir()
	testkit.Lay(t, repository, map[string]string{
		"bot/openclaw.json":    "{ " + stamp + `, channels: { discord: { retry: { $include: "retry.conf" } } } }`,
		"bot/retry.conf":       "{ attempts: 0 }",
		"-x.json":              "{}",
		"-bot.json":            "{ " + stamp + ", channels: { discord: { retry: { attempts: 0 } } } }",
		"typo.json":            "{ " + stamp + ", gatewya: {} }",
		"README.md":            "Our channels are telegram and discord. See meta.lastTouchedVersion.",
		"openclaw.json.jinja2": "{ channels: { telegram: { botToken: {{ token }} } } }",
	})
	hooks := regexp.MustCompile(`(?s)- id: (\S+)\n[^#]*?entry: retrylint (.*?)\n(.*?)(?:require_serial|pass_filenames)`).
		FindAllStringSubmatch(testkit.Read(t, testkit.Path(".pre-commit-hooks.yaml")), -1)
	if len(hooks) != 8 {
		t.Fatalf("found %d hooks", len(hooks))
	}
	for _, hook := range hooks {
		id, entry, filter := hook[1], hook[2], hook[3]
		if strings.Contains(filter, "files:") {
			t.Errorf("%s picks files by name, but a config may include any", id)
		}
		if !strings.HasPrefix(entry, "check") {
			continue
		}
		for staged, fails := range map[string]bool{
			"bot/retry.conf": true, "-bot.json": true, "typo.json": strings.Contains(id, "whole"),
			"--disable duplicate-key -x.json README.md openclaw.json.jinja2": false,
		} {
			if output, status := run(t, repository, strings.Fields(entry+" "+staged)...); status > 1 || (status == 1) != fails {
				t.Errorf("%s on %s: exit status %d\n%s", id, staged, status, output)
			}
		}
	}
}
