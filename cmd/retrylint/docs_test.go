package main

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(testkit.Path("docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no pages", err)
	}
	return append(paths, testkit.Path("README.md"))
}

func TestGeneratedPagesAreFresh(t *testing.T) {
	for file, page := range map[string]string{"defaults.md": "behaviour", "releases.md": "releases", "rules.md": "rules"} {
		args := []string{"docs", "--page", page, "--openclaw", "documented", file}
		if !testkit.Updating() {
			args = append(args, "--check")
		}
		if output, status := run(t, testkit.Path("docs"), args...); status != 0 {
			t.Error(output)
		}
	}
	svg, _ := run(t, t.TempDir(),
		strings.Fields("simulate --format svg --openclaw 2026.7.1 --operation reaction --attempts 8 429 timeout 429:retry_after=45 503@8s")...)
	testkit.Golden(t, testkit.Path("docs", "img", "timeline.svg"), svg)
}

// examplesHome is a scratch copy of docs/examples, whose config OpenClaw would find. The README names it from the root.
func examplesHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	if err := os.CopyFS(home, os.DirFS(testkit.Path("docs", "examples"))); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(filepath.Join(home, "docs", "examples"), os.DirFS(testkit.Path("docs", "examples"))); err != nil {
		t.Fatal(err)
	}
	testkit.Lay(t, home, map[string]string{".openclaw/openclaw.json": testkit.Read(t, filepath.Join(home, "openclaw.json"))})
	return home
}

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// A console block shows a command's real output; each command of an sh block
// must succeed; Go and JSON5 must be excerpts of docs/examples.
func TestExamplesInTheDocs(t *testing.T) {
	var sources strings.Builder
	_ = filepath.WalkDir(testkit.Path("docs", "examples"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sources.WriteString(testkit.Read(t, path))
		}
		return err
	})
	for _, page := range pages(t) {
		fresh := fencedBlock.ReplaceAllStringFunc(testkit.Read(t, page), func(block string) string {
			match := fencedBlock.FindStringSubmatch(block)
			switch language, body := match[1], match[2]; language {
			case "console":
				command, _, _ := strings.Cut(body, "\n")
				home := examplesHome(t)
				variables, arguments, _ := strings.Cut(strings.Replace(command[len("$ "):], "go run ./cmd/", "", 1), "retrylint")
				output, _ := run(t, home, strings.Fields("COLUMNS=80 OPENCLAW_HOME=. "+variables+arguments)...)
				return "```console\n" + command + "\n" + output + "```"
			case "sh":
				runCommands(t, body)
			case "go", "json5":
				if !strings.Contains(sources.String(), body) {
					t.Errorf("%s: this is not in docs/examples:\n%s", page, body)
				}
			}
			return block
		})
		testkit.Golden(t, page, fresh)
	}
}

var commentOrRedirect = regexp.MustCompile(` +[#>] .*`)

func runCommands(t *testing.T, block string) {
	t.Helper()
	home := examplesHome(t)
	for line := range strings.Lines(strings.ReplaceAll(block, "go run ./cmd/", "")) {
		// explore has its own test, on a terminal.
		if words := strings.Fields(commentOrRedirect.ReplaceAllString(line, "")); words[0] == "retrylint" && words[1] != "explore" {
			if output, status := run(t, home, words[1:]...); status != 0 {
				t.Errorf("%sexit status %d:\n%s", line, status, output)
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(testkit.Read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			_, err := os.Stat(target)
			if err != nil || match[2] != "" && !slices.Contains(anchors(testkit.Read(t, target)), match[2]) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), match[0])
			}
		}
	}
}

// anchors are those that GitHub makes of a page's headings.
func anchors(page string) (all []string) {
	for _, match := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(page), -1) {
		all = append(all, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(match[1], ""), " ", "-"))
	}
	return all
}

func TestTheArchitectureNamesEveryPackageAndNoOther(t *testing.T) {
	page, packages := testkit.Read(t, testkit.Path("docs", "architecture.md")), map[string]bool{}
	err := fs.WalkDir(os.DirFS(testkit.Path()), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" && entry.IsDir() || name == "testdata" {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") {
			packages[path.Dir(name)] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range packages {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("%s is not named", name)
		}
	}
	for _, match := range regexp.MustCompile("`((?:internal|sim|retry)/[a-z0-9/]+)`").FindAllStringSubmatch(page, -1) {
		if !packages[match[1]] {
			t.Errorf("%s is no package", match[1])
		}
	}
}
