// Package cli turns arguments and streams into calls on the other packages, and their results into an exit status.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// The exit statuses.
const (
	statusDone     = 0
	statusFindings = 1 // also a failed expectation, stale docs, or a goal that no policy meets
	statusCannot   = 2
)

// errFindings ends a command that has already said what is wrong.
var errFindings = errors.New("findings were reported")

// app is one invocation.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	out            *bufio.Writer // stdout, buffered
	ink            paint.Palette
	status         int
}

// Main runs retrylint, and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, out: bufio.NewWriter(stdout)}
	f, _ := stdout.(*os.File)
	if isTerminal(f) && os.Getenv("NO_COLOR") == "" {
		a.ink = paint.New(lipgloss.NewRenderer(stdout))
	}
	a.ink.Columns = columns(f)
	root := a.rootCommand()
	root.SetArgs(withStagedFiles(withStatus(root, args)))
	if err := root.Execute(); errors.Is(err, errFindings) {
		a.status = max(a.status, statusFindings)
	} else if err != nil {
		a.complain(err)
	}
	if err := a.out.Flush(); err != nil {
		a.complain(err)
	}
	return a.status
}

// columns returns how wide text may be: as the terminal, else as COLUMNS says (0 is no limit), else 80.
func columns(stdout *os.File) int {
	if isTerminal(stdout) {
		width, _, _ := term.GetSize(stdout.Fd())
		return width
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width >= 0 {
		return width
	}
	return 80
}

// withStatus names the command status where there is a config and no argument, or only flags that status takes.
func withStatus(root *cobra.Command, args []string) []string {
	if len(args) == 0 {
		if _, missing := discover(new(options).ambient()); missing == nil {
			return []string{"status"}
		}
		return args
	}
	name, isFlag := strings.CutPrefix(args[0], "--")
	name, _, _ = strings.Cut(name, "=")
	status, _, _ := root.Find([]string{"status"})
	namesCommand := func(c *cobra.Command) bool { return slices.Contains(args, c.Name()) }
	if isFlag && status.Flags().Lookup(name) != nil && !slices.ContainsFunc(root.Commands(), namesCommand) {
		return append([]string{"status"}, args...)
	}
	return args
}

func isTerminal(f *os.File) bool { return f != nil && term.IsTerminal(f.Fd()) }

// complain reports a problem in running. The command may go on with other files.
func (a *app) complain(err error) {
	a.status = statusCannot
	fmt.Fprintln(a.stderr, "retrylint:", safetext.Escape(err.Error()))
	if step, ok := errors.AsType[*sim.ScriptError](err); ok {
		before, at := safetext.Escape(step.Script[:step.Start]), safetext.Escape(step.Script[step.Start:step.End])
		fmt.Fprintf(a.stderr, "  | %s\n  | %s%s\n", safetext.Escape(step.Script),
			strings.Repeat(" ", ansi.StringWidth(before)), strings.Repeat("^", ansi.StringWidth(at)))
	}
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "retrylint [COMMAND]",
		Short: "Check an OpenClaw config, and see what it does when requests fail",
		Long: `retrylint says what is wrong with an OpenClaw bot, and what it does when requests fail.
It finds your config, your release and your log by itself. With no command, it runs status.

Exit status: 0 done; 1 an error was found, or a test or goal failed; 2 could not run.`,
		Example: `  # What is wrong with my bot?
  retrylint

  # Does my reply arrive if Telegram cannot be reached for 20 s?
  retrylint simulate --operation reply ECONNREFUSED@20s

  # When does my fallback model answer, if Anthropic is overloaded?
  retrylint simulate 529:on=anthropic@10m`,
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			advice := "`retrylint --help` lists the commands"
			if meant := cmd.SuggestionsFor(args[0]); len(meant) > 0 {
				advice = "did you mean " + meant[0] + "?"
			}
			return fmt.Errorf("unknown command %s: %s", safetext.Quoted(args[0]), advice)
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetOut(a.out)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath())
	})
	root.SetHelpFunc(a.writeHelp)
	addGroup(root, "What is wrong?", a.statusCommand())
	addGroup(root, "What happened?", a.explainCommand())
	addGroup(root, "Will it start?", a.checkCommand(), a.compareCommand())
	addGroup(root, "What happens when requests fail?", a.simulateCommand(), a.exploreCommand(), a.policyCommand(), a.tuneCommand())
	addGroup(root, "Keep it true, in CI and in your editor:", a.testCommand(), a.docsCommand(), a.lspCommand(), a.schemaCommand())
	root.AddCommand(a.rulesCommand(), a.versionCommand())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(retrylint completion bash)\n  retrylint completion zsh > \"${fpath[1]}/_retrylint\""
	}
	return root
}

// addGroup lists commands under a heading in --help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}
