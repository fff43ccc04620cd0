package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

func (a *app) explainCommand() *cobra.Command {
	const mostListed = 1000
	var o options
	last := 10
	cmd := &cobra.Command{
		Use:        "explain [LOG...]",
		Short:      "Find what failed in an OpenClaw log, how it ended, and what would have helped",
		SuggestFor: []string{"logs", "log", "why"},
		Long: `Find the failed model calls and replies in an OpenClaw log. For each: how it ended, the simulate
command that replays it, and whether a setting, a fallback or an upgrade would have changed that.

A LOG is the gateway's file or console, or the output of "openclaw logs", in any style; a few pasted
lines will do. - is standard input. With no LOG, it reads the one that OpenClaw is writing.`,
		Example: `  retrylint explain
  journalctl --user -u openclaw-gateway | retrylint explain -
  retrylint explain --openclaw 2026.7.1 --format json gateway.log`,
		RunE: func(_ *cobra.Command, paths []string) error {
			if o.format == "json" {
				list := render.IncidentList{Out: a.out}
				r, err := a.explainLogs(&o, paths, 0, list.Add)
				if err != nil {
					return err
				}
				return list.Close(r)
			}
			r, err := a.explainLogs(&o, paths, last, nil)
			if err == nil {
				render.Incidents(a.out, r, a.ink)
			}
			return err
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&o.configPath, "config", "", "the config `file` that the gateway had (default: the one OpenClaw would load)")
	cmd.Flags().StringVar(&o.profile, "profile", "", "look for the config and the log of this OpenClaw profile `name`")
	cmd.Flags().BoolVar(&o.noConfig, "no-config", false, "replay with the built-in defaults, whatever config exists")
	cmd.MarkFlagsMutuallyExclusive("config", "no-config")
	releaseFlag(cmd, "openclaw", "the release that wrote the log (default: from the log, else the installed one)", &o.Release)
	countFlag(cmd, "last", "list the last `n` incidents in text (default 10); the summary counts all", 0, mostListed, func(n uint64) { last = int(n) })
	o.addFormat(cmd, "text", "json")
	return cmd
}

// explainLogs reads logs, or with no paths the one that OpenClaw is writing, into a report that has the last keep
// incidents. If each is not nil, it gets them all. One bad log among others is only complained of.
func (a *app) explainLogs(o *options, paths []string, keep int, each func(explain.Incident)) (*explain.Report, error) {
	c, err := a.gatewayConfig(o)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		if isRedirected(a.stdin) {
			fmt.Fprintln(a.stderr, "warning: standard input is not read; to read it, run `retrylint explain -`.")
		}
		path, err := explain.Locate(c, cmp.Or(o.profile, os.Getenv("OPENCLAW_PROFILE")), explain.DefaultDirs())
		if err != nil {
			return nil, err
		}
		paths = []string{path}
	}
	x := explain.New(c, o.Release, keep)
	var problems []error
	for _, path := range paths {
		if err := a.readLog(x, path, each); err != nil {
			if withPath, ok := errors.AsType[*fs.PathError](err); ok {
				err = withPath.Err
			}
			problems = append(problems, fmt.Errorf("cannot read %s: %w", logName(path), err))
		}
	}
	r := x.Report()
	for i, problem := range problems {
		if len(r.Logs) == 0 && i == len(problems)-1 {
			return nil, problem
		}
		a.complain(problem)
	}
	return r, nil
}

// gatewayConfig lets a config with errors through, as it may be the very thing that the log is about.
func (a *app) gatewayConfig(o *options) (*config.Config, error) {
	loader, path := o.ambient(), o.configPath
	if path == standardInput {
		return nil, errors.New("--config must be a file, as the replay commands name it")
	}
	if found, exists := loader.Env.Discover(); path == "" && !o.noConfig && exists {
		path = found
	}
	if path == "" {
		return loader.Defaults(), nil
	}
	return a.load(loader, path)
}

// isRedirected reports whether a stream is a pipe or a file, and not a terminal or the null device.
func isRedirected(stream io.Reader) bool {
	f, _ := stream.(*os.File)
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice == 0
}

func logName(path string) string {
	if path == standardInput {
		return "<stdin>"
	}
	return path
}

func (a *app) readLog(x *explain.Explainer, path string, each func(explain.Incident)) error {
	log := a.stdin
	if path != standardInput {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		log = f
	}
	name := safetext.Escape(logName(path))
	file, _ := log.(*os.File)
	out, _ := a.stdout.(*os.File)
	switch {
	case isTerminal(file):
		fmt.Fprintln(a.stderr, "Paste the log, then press Ctrl-D on a line of its own.")
	case a.showsProgress() && (each == nil || !isTerminal(out)):
		shown := newProgress(log, name, a.stderr)
		defer shown.clear()
		log = shown
	}
	return x.Read(name, log, each)
}
