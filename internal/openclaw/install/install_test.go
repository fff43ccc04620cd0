package install_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/openclaw/install"
)

type files = map[string]string

// lay writes files below home. In a text, HOME! stands for that folder, and "-> " makes a link.
func lay(t *testing.T, home string, all files) {
	t.Helper()
	for name, text := range all {
		path, text := filepath.Join(home, name), strings.ReplaceAll(text, "HOME!", home)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if to, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(to, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestVersion(t *testing.T) {
	packages := files{
		"old/package.json": `{"name":"openclaw","version":"2026.7.1"}`, "old/openclaw.mjs": "", "old/dist/index.js": "",
		"new one/package.json": `{"openclaw":{"version":"1"},"name":"openclaw","version":"2026.9.6"}`,
		"new one/openclaw.mjs": "", "new one/dist/index.js": "",
		"other/package.json": `{"name":"other","version":"2026.8.1"}`, "other/openclaw.mjs": "",
	}
	const (
		oldLink, newLink = "-> HOME!/old/openclaw.mjs", "-> HOME!/new one/openclaw.mjs"
		unit, runsNew    = ".config/systemd/user/openclaw-gateway", "ExecStart=/usr/bin/node \"HOME!/new one/dist/index.js\" gateway\n"
	)
	for name, tc := range map[string]struct {
		files         files
		profile, want string
	}{
		"nothing":           {},
		"npm's link":        {files: files{"bin/openclaw": "-> ../old/openclaw.mjs"}, want: "2026.7.1"},
		"the first on PATH": {files: files{"bin/openclaw": newLink, "later/openclaw": oldLink}, want: "2026.9.6"},
		"another package":   {files: files{"bin/openclaw": "-> ../other/openclaw.mjs"}},
		"a broken link":     {files: files{"bin/openclaw": "-> nowhere", "later/openclaw": oldLink}, want: "2026.7.1"},
		"the unit wins":     {files: files{"bin/openclaw": oldLink, unit + ".service": "[Service]\n" + runsNew}, want: "2026.9.6"},
		"a drop-in": {want: "2026.7.1", files: files{
			unit + ".service": runsNew, unit + ".service.d/override.conf": "ExecStart=\nExecStart=-node \\\n  %h/old/dist/index.js gateway\n",
		}},
		"a profile's unit": {profile: "work", want: "2026.9.6", files: files{
			unit + ".service": "ExecStart=HOME!/old/openclaw.mjs\n", unit + "-work.service": runsNew,
		}},
		"a unit that leaves it to PATH": {files: files{"bin/openclaw": oldLink, unit + ".service": "ExecStart=openclaw gateway\n"},
			want: "2026.7.1"},
		"launchd": {want: "2026.9.6", files: files{
			"bin/openclaw": oldLink,
			"Library/LaunchAgents/ai.openclaw.gateway.plist": "<key>ProgramArguments</key>\n<array><string>/bin/sh</string>\n" +
				"<string>HOME!/new&#32;one/dist/index.js</string></array><key>X</key><string>HOME!/old/openclaw.mjs</string>",
		}},
		"the installer's wrapper": {want: "2026.9.6", files: files{
			".openclaw/bin/openclaw": "#!/usr/bin/env bash\n# was HOME!/old/openclaw.mjs\nexec node \"HOME!/new one/dist/index.js\" \"$@\"\n",
		}},
		"pnpm's shim": {want: "2026.7.1", files: files{
			"bin/openclaw": "#!/bin/sh\nbasedir=$(dirname \"$0\")\nexec \"$basedir/node\"  \"$basedir/../old/openclaw.mjs\" \"$@\"\n",
		}},
		"a wrapper of a wrapper": {want: "2026.7.1", files: files{
			"bin/openclaw": "#!/bin/sh\nexec ~/start \"$@\"\n", "start": "#!/bin/sh\nAPP=\"$HOME/old\"\nexec node ${APP}/dist/index.js\n",
		}},
		"a wrapper of itself": {files: files{"bin/openclaw": "#!/bin/sh\nexec HOME!/bin/openclaw\n"}},
		"npm's shim on Windows": {files: files{"bin/openclaw.cmd": "@ECHO off\r\n\"%_prog%\" \"%dp0%\\..\\old\\openclaw.mjs\" %*\r\n"},
			want: "2026.7.1"},
		"nvm, off PATH":   {files: files{".nvm/versions/node/v24.1.0/bin/openclaw": newLink}, want: "2026.9.6"},
		"two that differ": {files: files{".nvm/versions/node/v24.1.0/bin/openclaw": newLink, ".npm-global/bin/openclaw": oldLink}},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			lay(t, home, packages)
			lay(t, home, tc.files)
			lookup := testkit.Variables(map[string]string{
				"HOME": home, "NPM_CONFIG_PREFIX": filepath.Join(home, "npm"),
				"PATH": filepath.Join(home, "bin") + string(filepath.ListSeparator) + filepath.Join(home, "later"),
			})
			getenv := func(name string) string { value, _ := lookup(name); return value }
			if got := (install.Machine{Getenv: getenv, Profile: tc.profile}).Version(); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
