package cli

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/keys/keyschema"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	var whole bool
	var asked string
	cmd := &cobra.Command{
		Use:   "schema [config|expectations]",
		Short: "Print the JSON Schema of a whole config, of the retry block, or of expectation files",
		Example: `  retrylint schema --whole --openclaw latest > openclaw.schema.json
  retrylint schema > openclaw-retry.schema.json
  retrylint schema expectations > expectations.schema.json`,
		ValidArgs: []string{"config", "expectations"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "config" {
				return a.printConfigSchema(asked, whole)
			}
			if whole || asked != "" {
				return errors.New("--whole and --openclaw are about a config: expectation files have one schema")
			}
			fmt.Fprint(a.out, schema.Expectations().JSON())
			return nil
		},
	}
	cmd.Flags().BoolVar(&whole, "whole", false, "every key that the release accepts, and not only the retry block")
	releaseFlag(cmd, "openclaw", "the release whose schema to print (default: latest with --whole, else documented)", &asked)
	return cmd
}

func (a *app) printConfigSchema(asked string, whole bool) error {
	target, err := release.Parse(cmp.Or(asked, release.Documented), release.FromFlag)
	switch {
	case err != nil:
		return err
	case whole:
		table := keys.For(target)
		if !table.Exact && asked != "" {
			fmt.Fprintf(a.stderr, "retrylint: the keys of %s were not recorded, so these are OpenClaw %s's\n", target.Name(), table.Release)
		}
		fmt.Fprint(a.out, keyschema.Export(table))
	case target.Has(release.RefusesBlock):
		fmt.Fprint(a.out, schemaWithoutBlock)
	default:
		fmt.Fprint(a.out, schema.Config().JSON())
	}
	return nil
}

// schemaWithoutBlock refuses the block by a pattern, since an editor offers every key under properties.
//
//go:embed schema_without_block.json
var schemaWithoutBlock string
