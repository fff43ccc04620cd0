package upgrade_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/upgrade"
)

// Each file in testdata/migrations holds a config's files. Its golden has them after the safe fixes, and after all.
func TestFixesKeepCommentsAndLayout(t *testing.T) {
	inputs, _ := filepath.Glob(testkit.Path("testdata", "migrations", "*.txtar"))
	if len(inputs) == 0 {
		t.Fatal("there are no cases")
	}
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			files, windows := map[string]string{}, map[string]string{}
			for _, f := range txtar.Parse([]byte(testkit.Read(t, input))).Files {
				files[f.Name] = string(f.Data)
				windows[f.Name] = "\ufeff" + strings.ReplaceAll(string(f.Data), "\n", "\r\n")
			}
			got := migrations(t, files)
			testkit.Golden(t, strings.TrimSuffix(input, "txtar")+"golden", got)

			saved := migrations(t, windows)
			if strings.Count(saved, "\n") != strings.Count(saved, "\r\n")+strings.Count(saved, " --\n") {
				t.Errorf("line ends are mixed in %q", saved)
			}
			if plain := strings.NewReplacer("\ufeff", "", "\r\n", "\n").Replace(saved); plain != got {
				t.Errorf("with a BOM and CRLF it gives\n%s", plain)
			}
		})
	}
}

// migrations returns the files that the safe fixes change, then those that the unsafe ones change further.
func migrations(t *testing.T, files map[string]string) string {
	t.Helper()
	c, target := load(t, files, nil, "2026.9.6")
	shown := map[string]string{}
	for _, f := range c.Files {
		shown[f.Path] = f.Text
	}
	var out strings.Builder
	for _, stage := range []string{"safe", "unsafe"} {
		after := migrate(t, c, target, stage == "unsafe")
		for _, f := range after.Files {
			if shown[f.Path] != f.Text {
				out.WriteString("-- " + stage + ": " + filepath.Base(f.Path) + " --\n" + f.Text)
				shown[f.Path] = f.Text
			}
		}
		out.WriteString("-- " + stage + ": " + string(foresee(after, target).Cause) + " --\n")
	}
	return out.String()
}

// Whether a plugin replaces a channel is not known, so its old keys are no certain refusal, even where nothing could be migrated.
func TestTheGatewayDependsOnAForeignPlugin(t *testing.T) {
	c, target := load(t, map[string]string{
		"openclaw.json": `{ plugins: { entries: { acme: {} } }, logging: { $include: "part.json" },
			channels: { whatsapp: { debounceMs: 5 }, signal: { cliPath: "/usr/bin/signal-cli" } } }`,
		"part.json": "{}",
	}, nil, "2026.8.2")
	if o := foresee(c, target); o.Gateway != upgrade.Depends || o.Cause != upgrade.HasInclude {
		t.Errorf("got %s, because of %s", o.Gateway, o.Cause)
	}
}
