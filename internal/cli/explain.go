package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

func (a *app) explainCommand() *cobra.Command {
	const mostListed = 1000
	var o options
	reading := explain.Options{Keep: 10}
	cmd := &cobra.Command{
		Use:        "explain [LOG...]",
		Short:      "Say from an OpenClaw log why the bot was silent, and how to mend it",
		SuggestFor: []string{"logs", "log", "why"},
		Long: `Say from an OpenClaw log why the bot was silent, and how to mend it. The causes
come first, the worst and the ongoing at the top. Then come the last failed model
calls and replies, each with the simulate command that replays it.

A LOG is the gateway's file or console, or the output of "openclaw logs", in any
style; a few pasted lines will do. - is standard input. With no LOG, it reads the
last 24 hours of the logs that OpenClaw writes.`,
		Example: `  retrylint explain
  retrylint explain --since 2h
  journalctl --user -u openclaw-gateway | retrylint explain -
  retrylint explain --openclaw 2026.7.1 --format json gateway.log`,
		RunE: func(_ *cobra.Command, paths []string) error {
			list := render.IncidentList{Out: a.out}
			if o.format == "json" {
				reading.Keep, reading.Each = 0, list.Add
			}
			r, err := a.explainLogs(&o, paths, reading)
			switch {
			case err != nil:
				return err
			case o.format == "json":
				return list.Close(r)
			}
			render.Incidents(page.Terminal(a.out, a.ink), r)
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&o.configPath, "config", "", "the config `file` that the gateway had (default: the one OpenClaw would load)")
	cmd.Flags().StringVar(&o.profile, "profile", "", "look for the config and the log of this OpenClaw profile `name`")
	cmd.Flags().BoolVar(&o.noConfig, "no-config", false, "replay with the built-in defaults, whatever config exists")
	cmd.MarkFlagsMutuallyExclusive("config", "no-config")
	releaseFlag(cmd, "openclaw", "the release that wrote the log (default: from the log, else the installed one)", &o.Release)
	sinceFlag(cmd, &reading.Since)
	countFlag(cmd, "last", "list the last `n` incidents in text (default 10)", 0, mostListed, func(n uint64) { reading.Keep = int(n) })
	o.addFormat(cmd, "text", "json")
	return cmd
}

func sinceFlag(cmd *cobra.Command, since *time.Time) {
	checkedFlag(cmd, "since", "time", "read the log from this `time` on: 6h, 2d, 22:30 or 2026-09-06", func(text string) (err error) {
		*since, err = explain.ParseSince(text, time.Now())
		return err
	})
}

// explainLogs reads logs, or with no paths those that OpenClaw is writing. One bad log among others is only complained of.
func (a *app) explainLogs(o *options, paths []string, reading explain.Options) (*explain.Report, error) {
	if o.configPath == standardInput {
		return nil, errors.New("--config must be a file, as the replay commands name it")
	}
	c, err := a.openConfig(o) // one with errors may be the very thing that the log is about
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		if isRedirected(a.stdin) {
			fmt.Fprintln(a.stderr, "warning: standard input is not read; to read it, run `retrylint explain -`.")
		}
		paths, reading.Since, err = explain.Locate(c, explain.DefaultDirs(), reading.Since)
		if err != nil {
			return nil, fmt.Errorf("%w: name one, or pipe it in, as in `journalctl --user -u openclaw-gateway | retrylint explain -`", err)
		}
		reading.Now = time.Now()
	}
	reading.Release = o.Release
	x := explain.New(c, reading)
	var problems []error
	for _, path := range paths {
		if err := a.readLog(x, path, reading.Each != nil); err != nil {
			problems = append(problems, explain.Unreadable(logName(path), err))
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

func (a *app) readLog(x *explain.Explainer, path string, writesMeanwhile bool) error {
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
	case !writesMeanwhile || !isTerminal(out):
		counted, stop := a.whileReading(log)
		defer stop()
		log = counted
	}
	return x.Read(name, log)
}
