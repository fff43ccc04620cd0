package upgrade_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/upgrade"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// recording is a config, and what a real release's migration made of it.
type recording struct {
	ID       string
	OpenClaw string
	Files    map[string]string
	Env      map[string]string
	// Differs says why the unsafe fixes do not write what the newest release does.
	Differs string
	// Outlook, if the case has one, holds for one release.
	Outlook *struct {
		On      string
		Gateway upgrade.Gateway
		Dropped []string
		Moved   map[string]string
	}
	Want struct {
		Valid   bool
		Written syntax.Value
	}
}

func load(t *testing.T, files, env map[string]string, version string) (*config.Config, release.Target) {
	t.Helper()
	home, _ := filepath.Abs("home")
	texts := map[string]string{}
	for name, text := range files {
		texts[filepath.Join(home, name)] = text
	}
	loader := config.Loader{Env: config.Ambient(testkit.Variables(env), "")}.WithTexts(texts)
	c, err := loader.LoadFile(filepath.Join(home, "openclaw.json"))
	if err != nil || c.Root == nil {
		t.Fatalf("it does not load: %v", err)
	}
	return c, testkit.Target(t, version)
}

func foresee(c *config.Config, target release.Target) upgrade.Outlook {
	table := keys.For(target)
	return upgrade.Foresee(c, table, wholeschema.Check(c, table))
}

// migrate applies the migration's fixes alone, without those of other rules.
func migrate(t *testing.T, c *config.Config, target release.Target, unsafe bool) *config.Config {
	t.Helper()
	table := keys.For(target)
	repair, err := lint.ApplyFixes(c, unsafe, func(c *config.Config) (findings []lint.Finding) {
		migration := upgrade.New(c, table)
		for _, f := range wholeschema.Check(c, table) {
			fix, _ := migration.Fix(f)
			findings = append(findings, lint.Finding{Fix: &lint.Fix{Unsafe: fix.Unsafe, Edits: fix.Edits}})
		}
		return findings
	})
	if err != nil {
		t.Fatal(err)
	}
	return repair.After
}

func (r recording) isOfNewest() bool {
	return r.OpenClaw == string(fates.Recorded()[len(fates.Recorded())-1])
}

func eachRecording(t *testing.T, test func(*testing.T, recording, *config.Config, release.Target)) {
	t.Helper()
	for _, r := range testkit.Recorded[recording](t, "upgrade-files") {
		t.Run(r.ID+"@"+r.OpenClaw, func(t *testing.T) {
			c, target := load(t, r.Files, r.Env, r.OpenClaw)
			test(t, r, c, target)
		})
	}
}

func TestOutlookAgreesWithRealReleases(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording, c *config.Config, target release.Target) {
		t.Helper()
		o := foresee(c, target)
		if (o.Cause == upgrade.Valid) != r.Want.Valid || o.Heals != (r.Want.Written != nil) {
			t.Fatalf("cause %s, but valid is %t and it wrote %v\n%s", o.Cause, r.Want.Valid, r.Want.Written, c.Files[0].Text)
		}
		if r.Outlook == nil || r.Outlook.On != r.OpenClaw {
			return
		}
		var dropped []string
		moved := map[string]string{}
		for _, f := range o.Faults {
			for _, s := range f.Settings {
				if o.Heals && s.Fate == fates.Dropped {
					dropped = append(dropped, safetext.Path(s.Path))
				} else if o.Heals {
					moved[safetext.Path(s.Path)] = safetext.Path(s.To)
				}
			}
		}
		slices.Sort(dropped)
		if o.Gateway != r.Outlook.Gateway || !slices.Equal(dropped, r.Outlook.Dropped) || !maps.Equal(moved, r.Outlook.Moved) {
			t.Errorf("got %s, dropped %v, moved %v; want %+v", o.Gateway, dropped, moved, *r.Outlook)
		}
	})
}

func TestFixesWriteWhatRealReleasesWrite(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording, c *config.Config, target release.Target) {
		t.Helper()
		if r.Want.Written == nil {
			return
		}
		after := migrate(t, c, target, true)
		text := after.Files[0].Text
		if o := foresee(after, target); o.Cause != upgrade.Valid && r.Differs != byHand {
			t.Fatalf("%v is still refused in\n%s", o.Faults[0].Path, text)
		}
		for _, comment := range c.Files[0].Comments {
			if strings.Count(text, comment.Text()) != strings.Count(c.Files[0].Text, comment.Text()) {
				t.Errorf("%s is lost or doubled in\n%s", comment.Text(), text)
			}
		}
		if json.Valid([]byte(c.Files[0].Text)) && !json.Valid([]byte(text)) {
			t.Errorf("it is no longer strict JSON:\n%s", text)
		}
		differing := differences(settingsOf(after.Root.Decode()), settingsOf(r.Want.Written))
		if r.Differs == "" && len(differing) > 0 || r.Differs != "" && r.isOfNewest() && len(differing) == 0 {
			t.Errorf("%v differ (the case says %q) in\n%s\nOpenClaw wrote %v", differing, r.Differs, text, r.Want.Written)
		}
	})
}

// The reasons for a difference that the tests act on.
const (
	byHand = "left to a person"
	roster = "OpenClaw mends a roster with agents.ownership and bindings"
)

func differences(a, b map[string]syntax.Value) (paths []string) {
	for _, path := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		if !reflect.DeepEqual(a[path], b[path]) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Whatever a safe fix writes or removes, OpenClaw does too; and if nothing is left to fix, it has done all that OpenClaw does.
func TestSafeFixesAgreeWithRealReleases(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording, c *config.Config, target release.Target) {
		t.Helper()
		if r.Want.Written == nil || r.Differs == roster {
			return
		}
		after := migrate(t, c, target, false)
		isDone := foresee(after, target).Cause == upgrade.Valid
		before, got, want := settingsOf(c.Root.Decode()), settingsOf(after.Root.Decode()), settingsOf(r.Want.Written)
		for _, path := range differences(got, want) {
			// An item's number changes once the unsafe fixes have added theirs.
			isInList := strings.HasPrefix(path, ".tools.media.models.")
			if isDone || !isInList && !reflect.DeepEqual(got[path], before[path]) {
				t.Errorf("%s is %v, and OpenClaw wrote %v, from\n%s", path, got[path], want[path], c.Files[0].Text)
			}
		}
	})
}

// OpenClaw does not migrate a file with includes, so the measure is the same config in one file.
func TestFixesReachAcrossIncludes(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording, c *config.Config, target release.Target) {
		t.Helper()
		if r.Want.Written == nil || !r.isOfNewest() {
			return
		}
		want := settingsOf(migrate(t, c, target, true).Root.Decode())
		for depth := 1; depth <= 3; depth++ {
			files := map[string]string{}
			files["openclaw.json"] = splitUp(c.Root, depth, files)
			split, _ := load(t, files, r.Env, r.OpenClaw)
			if got := settingsOf(migrate(t, split, target, true).Root.Decode()); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v\nwant %v\nfrom %v", got, want, files)
			}
		}
	})
}

// splitUp returns n's text with each object or array at that depth below it put in files, and included.
func splitUp(n *syntax.Node, depth int, files map[string]string) string {
	if depth == 0 && n.Kind() >= syntax.Array {
		name := fmt.Sprintf("parts/%d.json5", len(files))
		files[name] = n.Text()
		return fmt.Sprintf("{ $include: %q }", name)
	}
	if n.Kind() != syntax.Object {
		return n.Text()
	}
	var members []string
	for _, m := range n.Members() {
		members = append(members, m.KeySpan.Text()+": "+splitUp(m.Value, depth-1, files))
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

// settingsOf returns a config's leaves by path, with the agents under their ids,
// less what OpenClaw writes of its own accord.
func settingsOf(config syntax.Value) map[string]syntax.Value {
	leaves := map[string]syntax.Value{}
	var walk func(path string, value syntax.Value)
	walk = func(path string, value syntax.Value) {
		switch value := value.(type) {
		case map[string]syntax.Value:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []syntax.Value:
			for i, item := range value {
				if agent, isObject := item.(map[string]syntax.Value); isObject && path == ".agents.list" {
					id := agent["id"]
					delete(agent, "id")
					walk(fmt.Sprint(".agents.entries.", id), agent)
				} else {
					walk(fmt.Sprint(path, ".", i), item)
				}
			}
		case string:
			leaves[path] = withdrawnModels.Replace(value)
		default:
			leaves[path] = value
		}
	}
	walk("", config)
	maps.DeleteFunc(leaves, func(path string, value syntax.Value) bool {
		return ownAccord.MatchString(path) || path == ".diagnostics.otel.captureContent" && value == false // its default
	})
	return leaves
}

// As it migrates, OpenClaw also changes settings that it accepts, which a fix leaves alone.
var (
	withdrawnModels = strings.NewReplacer("gpt-5.5", "gpt-5", "claude-sonnet-4-6", "claude-sonnet-4-5")
	ownAccord       = regexp.MustCompile(`\.(default|ownership|agentId|contextTokens|contextWindow)$|` +
		`^\.(bindings|meta\.migrations|gateway\.controlUi\.allowedOrigins|agents\.defaults\.model\.primary)`)
)
