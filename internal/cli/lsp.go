package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/lsp"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

func (a *app) lspCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run a language server, for an editor to start",
		Long: `Run a language server on standard input and output. It checks the whole config as you type, offers
quick fixes, completes the keys and values that the release has, and shows on hover what a retry
block or a model chain leads to. It passes over files that are neither a config nor included by one.`,
		Example: `  retrylint lsp
  retrylint lsp --openclaw latest --config deploy/gateway.json5`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error { return a.serve(&o) },
	}
	o.addConfig(cmd, true)
	cmd.Flags().Lookup("config").Usage = "a config `file` of any name and place (default: the one OpenClaw would load)"
	cmd.Flags().StringVar(&o.schemaPath, "schema", "", "take the keys from this `file` of what \"openclaw config schema\" prints")
	cmd.Flags().StringSliceVar(&o.disabled, "disable", nil, "switch off these `rules` (see retrylint rules)")
	completes(cmd, "disable", lint.Names)
	cmd.Flags().Bool("stdio", true, "ignored; some editors pass it")
	return cmd
}

func (a *app) serve(o *checkOptions) error {
	if o.configPath == standardInput {
		return errors.New("standard input carries the editor's messages, so --config must name a file")
	}
	how := lsp.Options{Config: o.configPath, Version: version(), Environment: func() config.Environment { return o.ambient().Env }}
	how.Check.Release, how.Check.Disabled = o.Release, o.disabled
	err := o.validate(nil)
	if err == nil && o.schemaPath != "" {
		how.Check.Table, err = wholeschema.ReadSchema(o.schemaPath)
	}
	if err != nil {
		return err
	}
	err = lsp.Serve(a.stdin, a.stdout, how)
	if errors.Is(err, lsp.ErrNoShutdown) {
		return errFindings
	}
	return err
}
