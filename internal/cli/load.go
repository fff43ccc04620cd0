package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/report"
	"github.com/retrylint/retrylint/internal/target"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

const standardInput = "-"

func (o *options) ambient() config.Loader {
	env := config.Ambient(os.LookupEnv, o.profile)
	if !o.noConfig {
		env = env.WithInstallation()
	}
	return config.Loader{Env: env}
}

func (a *app) read(path string) (*syntax.File, error) {
	if path == standardInput {
		return config.Read("<stdin>", a.stdin)
	}
	return config.ReadFile(path)
}

// load returns the built-in defaults if path is empty.
func (a *app) load(loader config.Loader, path string) (*config.Config, error) {
	if path == "" {
		return loader.Defaults(), nil
	}
	if path != standardInput {
		return loader.LoadFile(path)
	}
	f, err := a.read(path)
	if err != nil {
		return nil, err
	}
	return loader.Load(f)
}

// discover returns the path of the config that OpenClaw would load. If there is none, the error says where it would be.
func discover(loader config.Loader) (string, error) {
	path, exists := loader.Env.Discover()
	if !exists {
		return path, fmt.Errorf("there is no config at %s", path)
	}
	return path, nil
}

// openConfig loads the config that the flags name, else the one that OpenClaw would, else the built-in defaults. It may have errors.
func (a *app) openConfig(o *options) (*config.Config, error) {
	loader, path := o.ambient(), o.configPath
	if path == "" && !o.noConfig {
		if found, missing := discover(loader); missing == nil {
			path = found
		} else if loader.Env.NamesConfig() {
			fmt.Fprintln(a.stderr, page.Sentence(safetext.Escape(missing.Error())+", so the built-in defaults are used"))
		}
	}
	return a.load(loader, path)
}

// findConfig opens the config, unless it cannot be simulated.
func (a *app) findConfig(o *options) (*config.Config, error) {
	c, err := a.openConfig(o)
	if err != nil {
		return nil, err
	}
	return c, a.refuseErrors(c, o)
}

// refuseErrors prints the errors of a config that cannot be simulated. Of any others, it gives warning.
func (a *app) refuseErrors(c *config.Config, o *options) error {
	if len(c.Files) == 0 {
		return nil
	}
	chosen, err := target.For(c, o.Release, release.FromFlag)
	if err != nil {
		return err
	}
	refusals := len(lint.Errors(c, chosen, lint.Options{}))
	if refusals == 0 {
		return nil
	}
	findings := lint.Blockers(c, chosen)
	if len(findings) == 0 {
		fmt.Fprintf(a.stderr, "warning: `retrylint check --openclaw %s` finds %s in this config; what is refused is left out here.\n",
			chosen.Version, human.Count(refusals, "error"))
		return nil
	}
	files := []report.File{{Name: c.Name(), OpenClaw: chosen.Claim(release.Config), Findings: report.Locate(findings, report.ConfigExcerpts)}}
	return cmp.Or(a.writeReport(files, o.format), errFindings)
}

// findCase resolves the flags and a script against the config.
func (a *app) findCase(o *options, steps []string) (*whatif.Case, error) {
	c, err := a.findConfig(o)
	if err != nil {
		return nil, err
	}
	o.Script = strings.Join(steps, " ")
	k, err := whatif.Resolve(c, o.Inputs)
	return k, withAdvice(err)
}

// withAdvice adds the flag that was most likely meant.
func withAdvice(err error) error {
	if step, inScript := errors.AsType[*sim.ScriptError](err); inScript {
		word := step.Script[step.Start:step.End]
		if info, missing := os.Stat(word); missing == nil && info.Mode().IsRegular() {
			return fmt.Errorf("%s is a file, and not a step of a script: name a config with --config, or give a log to `retrylint explain`",
				safetext.Quoted(word))
		}
	}
	return err
}
