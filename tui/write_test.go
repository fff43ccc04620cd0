package tui

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
)

func TestAWriteIsHeldToTheConfigsReleaseAndNotToTheOneShown(t *testing.T) {
	const before = `{ meta: { lastTouchedVersion: "2026.9.6" }, channels: { telegram: {} } }`
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{"openclaw.json": before})
	c, err := config.Loader{}.LoadFile("openclaw.json")
	if err != nil {
		t.Fatal(err)
	}
	m := start(t, c, effective.Inputs{Channel: "telegram", Operation: "message"}, 200, 24)
	m.inputs.Release, m.inputs.Settings = "documented", settings.Of(settings.Attempts, "6")
	m.refresh()
	if screen := press(m, "w"); !strings.Contains(screen, "OpenClaw 2026.9.6 would refuse the result") {
		t.Errorf("it does not say why:\n%s", screen)
	}
	if press(m, "y"); testkit.Read(t, "openclaw.json") != before {
		t.Errorf("it wrote %s", testkit.Read(t, "openclaw.json"))
	}
}
