package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

// The tests run this test binary as retrylint. That links the product in, so the test cache
// sees a change to it, and -race and -cover reach it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"retrylint": main})
}

// The race detector would otherwise sleep for a second as each process ends.
const promptExit = "GORACE=atexit_sleep_ms=0"

// Most tests look for words, and not for where lines break.
const longLines = "COLUMNS=0"

// build makes the real program, for tests of what is linked and of the order of inits.
func build(t *testing.T) string {
	t.Helper()
	dependOn(t, testkit.Path("go.mod"))
	binary := filepath.Join(t.TempDir(), "retrylint.exe")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

// dependOn reads all below root. The test cache knows only of what this process opens.
func dependOn(t *testing.T, root string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			_, err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           testkit.Path("testdata", "script"),
		UpdateScripts: testkit.Updating(),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, promptExit, longLines)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("DATA", testkit.Path("testdata"))
			// The scripts must not find an OpenClaw that this machine has.
			env.Setenv("NPM_CONFIG_PREFIX", filepath.Join(env.WorkDir, "npm"))
			env.Setenv("PATH", strings.Join(slices.DeleteFunc(filepath.SplitList(env.Getenv("PATH")), func(dir string) bool {
				_, err := os.Stat(filepath.Join(dir, "openclaw"))
				return err == nil
			}), string(filepath.ListSeparator)))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// "status N ARGS..." runs retrylint, and wants exactly that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "0"
				if err := ts.Exec("retrylint", args[1:]...); err != nil {
					got = strings.TrimPrefix(err.Error(), "exit status ")
				}
				if got != args[0] {
					ts.Fatalf("exit status %s, want %s", got, args[0])
				}
			},
		},
	})
}

var isAssignment = regexp.MustCompile(`^[A-Z_]+=`)

// run runs retrylint in dir, which is also its home and holds all of its environment. Leading NAME=VALUE arguments set variables.
func run(t *testing.T, dir string, args ...string) (output string, status int) {
	t.Helper()
	dependOn(t, dir)
	env := []string{"HOME=" + dir, "NPM_CONFIG_PREFIX=" + dir, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), promptExit, longLines}
	for ; len(args) > 0 && isAssignment.MatchString(args[0]); args = args[1:] {
		env = append(env, args[0])
	}
	cmd := exec.Command("retrylint", args...)
	cmd.Dir, cmd.Env = dir, env
	text, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(text), cmd.ProcessState.ExitCode()
}

func TestTheSDKIsNotInTheBinary(t *testing.T) {
	modules, err := exec.Command("go", "version", "-m", build(t)).Output()
	if err != nil || !strings.Contains(string(modules), "titanous/json5") || strings.Contains(string(modules), "openai") {
		t.Errorf("%v:\n%s", err, modules)
	}
}

var tooWide = regexp.MustCompile(`.{81,}`)

func TestEveryHelpHasExamplesAndFits80Columns(t *testing.T) {
	commands, _ := run(t, t.TempDir(), "__complete", "")
	for line := range strings.Lines(commands) {
		if name, _, isCommand := strings.Cut(line, "\t"); isCommand && name != "help" {
			help, _ := run(t, t.TempDir(), "COLUMNS=", name, "--help")
			if !strings.Contains(help, "Examples:") {
				t.Errorf("%s has no examples", name)
			}
			if wide := tooWide.FindString(help); wide != "" {
				t.Errorf("%s: too wide: %s", name, wide)
			}
		}
	}
	if !strings.Contains(commands, "simulate\t") {
		t.Errorf("no commands were listed: %s", commands)
	}
}
