package check_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

func loadFiles(tb testing.TB, files map[string]string) *config.Config {
	tb.Helper()
	dir, texts := filepath.Join(os.TempDir(), "retrylint-unsaved"), map[string]string{}
	for name, text := range files {
		texts[filepath.Join(dir, name)] = text
	}
	c, err := config.Loader{}.WithTexts(texts).LoadFile(filepath.Join(dir, "openclaw.json"))
	if err != nil || c.Root == nil {
		tb.Fatalf("%v does not load: %v", files, err)
	}
	return c
}

var itemNumber = regexp.MustCompile(`\.\d+`)

// refusals asks the release's table itself, and not the gate's own count.
func refusals(c *config.Config, table *keys.Table) (found []string) {
	for _, f := range wholeschema.Check(c, table) {
		if f.Refused() {
			found = append(found, fmt.Sprint(f.Kind, itemNumber.ReplaceAllString(strings.Join(f.Path, "."), "")))
		}
	}
	return found
}

// scramble writes a value again, with some keys misspelt and some objects in other files. Each member gets a comment that names its file.
func scramble(random *rand.Rand, n *syntax.Node, file string, files map[string]string) string {
	if len(n.Members()) == 0 {
		return n.Text()
	}
	var lines, included []string
	other := fmt.Sprintf("part%d.json5", len(files))
	files[other] = "{}"
	isSplit := random.IntN(5) == 0
	for _, m := range n.Members() {
		key, home, list := m.Key, file, &lines
		if random.IntN(12) == 0 {
			i := random.IntN(len(key))
			key = key[:i] + key[i+1:]
		}
		if isSplit && random.IntN(3) > 0 {
			home, list = other, &included
		}
		*list = append(*list, fmt.Sprintf("%q: %s, // in %s\n", key, scramble(random, m.Value, home, files), home))
	}
	if included != nil {
		files[other] = "{\n" + strings.Join(included, "") + "}"
		lines = append(lines, fmt.Sprintf("$include: %q,\n", other))
	}
	return "{\n" + strings.Join(lines, "") + "}"
}

// eachScrambled calls f with each config that was put to the newest release's migration, scrambled.
func eachScrambled(t *testing.T, f func(*rand.Rand, *config.Config, check.Options, *keys.Table)) {
	t.Helper()
	type recording struct {
		OpenClaw string
		Files    map[string]string
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range testkit.Recorded[recording](t, "upgrade-files") {
		if r.OpenClaw != keys.Latest().Release {
			continue
		}
		files := map[string]string{}
		files["openclaw.json"] = scramble(random, loadFiles(t, r.Files).Root, "openclaw.json", files)
		table := keys.Latest()
		if random.IntN(3) == 0 {
			table = keys.Recorded()[random.IntN(len(keys.Recorded()))]
		}
		f(random, loadFiles(t, files), check.Options{Release: table.Release}, table)
	}
}

func TestNoFixAddsAnErrorAndNoSafeOneMovesTextBetweenFiles(t *testing.T) {
	changed := 0
	homes := regexp.MustCompile(`// in (\S+)`)
	eachScrambled(t, func(_ *rand.Rand, c *config.Config, o check.Options, table *keys.Table) {
		before := refusals(c, table)
		for _, unsafe := range []bool{false, true} {
			fixes, err := check.Fix(c, o, unsafe)
			if err != nil {
				t.Fatalf("%v in\n%s", err, c.Files[0].Text)
			}
			changed += len(fixes.Changes)
			for _, refusal := range refusals(fixes.After, table) {
				if !slices.Contains(before, refusal) {
					t.Errorf("on %s, the fix adds %s to\n%s", o.Release, refusal, c.Files[0].Text)
				}
			}
			for _, change := range fixes.Changes {
				for _, home := range homes.FindAllStringSubmatch(change.Text, -1) {
					if !unsafe && home[1] != filepath.Base(change.File.Path) {
						t.Errorf("a safe fix puts text of %s in\n%s", home[1], change.Text)
					}
				}
			}
		}
	})
	if changed < 100 {
		t.Errorf("only %d files were changed", changed)
	}
}

func TestAWriteIsApprovedUnlessItAddsAnError(t *testing.T) {
	entries := []edit.Entry{{Key: "enabled", Value: "true"}, {Key: "colour", Value: "{}"},
		{Key: "$schema", Value: `"x"`}, {Key: "telegram", Value: "{}"}}
	outcomes := map[bool]int{}
	eachScrambled(t, func(random *rand.Rand, c *config.Config, o check.Options, table *keys.Table) {
		object := c.Root
		for members := object.Members(); len(members) > 0 && random.IntN(3) > 0; members = object.Members() {
			if next := members[random.IntN(len(members))].Value; next.Kind() == syntax.Object {
				object = next
			}
		}
		changes, _ := edit.Changes(edit.Insert(object.Span, entries[random.IntN(len(entries))]))
		after, _ := c.With(changes...)
		before := refusals(c, table)
		adds := slices.ContainsFunc(refusals(after, table), func(refusal string) bool { return !slices.Contains(before, refusal) })
		_, err := check.Approve(c, changes, o)
		if outcomes[adds]++; adds != (err != nil) {
			t.Errorf("on %s, got %v for\n%s", o.Release, err, changes[0].Text)
		}
	})
	if outcomes[true] < 10 || outcomes[false] < 10 {
		t.Errorf("the writes are lopsided: %v", outcomes)
	}
}

func TestADestinationIsWrittenBeforeItsSource(t *testing.T) {
	c := loadFiles(t, map[string]string{
		"openclaw.json": `{ audit: { enabled: true }, logging: { $include: "logging.json" }, messages: { $include: "messages.json" } }`,
		"logging.json":  `{ level: "info" }`, "messages.json": `{ tts: { auto: "off" } }`,
	})
	fixes, err := check.Fix(c, check.Options{Release: "2026.9.6"}, true)
	var order []string
	for _, change := range fixes.Changes {
		order = append(order, filepath.Base(change.File.Path))
	}
	if want := []string{"logging.json", "openclaw.json", "messages.json"}; err != nil || !slices.Equal(order, want) {
		t.Errorf("got %v, %v", order, err)
	}
}

func envConfig(tb testing.TB, count int) *config.Config {
	tb.Helper()
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "    KEY_%d: \"x\", // why\n", i)
	}
	return loadFiles(tb, map[string]string{"openclaw.json": "{\n  env: {\n" + text.String() + "  },\n}\n"})
}

// Allocations stand for the work, since they do not depend on the machine.
func TestFixingIsLinear(t *testing.T) {
	work := func(count int) uint64 {
		c := envConfig(t, count)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fixes, err := check.Fix(c, check.Options{Release: "2026.9.6"}, false)
		runtime.ReadMemStats(&after)
		if moved := fixes.After.Root.Get("env", "vars").Members(); err != nil || len(moved) != count || moved[1].Key != "KEY_1" {
			t.Fatalf("%d of %d keys were moved: %v", len(moved), count, err)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	work(2) // which reads the tables
	if small, large := work(150), work(1500); large > 15*small {
		t.Errorf("ten times the keys take %d times the memory", large/small)
	}
}

func BenchmarkFixing1500Keys(b *testing.B) {
	c := envConfig(b, 1500)
	for b.Loop() {
		if _, err := check.Fix(c, check.Options{Release: "2026.9.6"}, false); err != nil {
			b.Fatal(err)
		}
	}
}

func TestACommentDoesNotOpenTheGate(t *testing.T) {
	const head = "// retrylint-disable retired-block\n"
	c := loadFiles(t, map[string]string{"openclaw.json": head + "{}"})
	change := edit.Change{File: c.Files[0], Text: head + "{ channels: { telegram: { retry: { attempts: 5 } } } }"}
	if _, err := check.Approve(c, []edit.Change{change}, check.Options{Release: "2026.9.6"}); err == nil {
		t.Error("a retry block was approved")
	}
}

func TestAnEditorsFixPassesTheGate(t *testing.T) {
	c := loadFiles(t, map[string]string{"openclaw.json": `{ loging: { level: "info", loud: true }, gatewya: { port: 1 } }`})
	r, _ := check.Config(c, check.Options{Release: "2026.9.6"})
	for old, meant := range map[string]string{"loging": "logging", "gatewya": "gateway"} {
		if allowed := r.Allows([]edit.Edit{edit.Rename(c.Root.Member(old), meant)}); allowed != (meant == "gateway") {
			t.Errorf("renaming %s is allowed: %t", old, allowed)
		}
	}
}

func TestAFixForAnAssumedReleaseSaysWhatItCosts(t *testing.T) {
	const old = `{ env: { TZ: "UTC" }, agents: { defaults: { memorySearch: { enabled: true } } }`
	for _, tc := range []struct {
		text, release string
		remarks       int
	}{
		{old + " }", "", 1},
		{old + " }", "latest", 0},
		{old + ", loging: {} }", "", 0},   // no release took it
		{`{ env: { TZ: "UTC" } }`, "", 0}, // every release takes the result
	} {
		fixes, err := check.Fix(loadFiles(t, map[string]string{"openclaw.json": tc.text}), check.Options{Release: tc.release}, false)
		if err != nil || fixes.Fixed == 0 || len(fixes.Remarks) != tc.remarks {
			t.Errorf("%s on %q: got %d fixes, %q, %v", tc.text, tc.release, fixes.Fixed, fixes.Remarks, err)
		}
	}
}
