package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/output/manual"
	"github.com/retrylint/retrylint/internal/output/page"
)

func (a *app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules [NAME]",
		Short: "List the lint rules, or explain one",
		Long: `List the lint rules, or explain one. Switch a rule off with check --disable NAME, or with a comment:

  // retrylint-disable NAME             for the whole file
  // retrylint-disable-next-line NAME   or -disable-line; " -- why" may follow`,
		Example:   "  retrylint rules\n  retrylint rules slow-send",
		ValidArgs: lint.Names(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				rule, err := lint.Lookup(args[0])
				if err != nil {
					return err
				}
				return manual.Rule(a.out, rule)
			}
			table := page.NewTable("rule", "severity", "what")
			for _, r := range lint.Rules() {
				what, _, _ := strings.Cut(strings.ReplaceAll(r.What, "`", ""), ". ")
				table.AddWords(r.Name, string(r.Severity), strings.TrimSuffix(what, "."))
			}
			page.Terminal(a.out, a.ink).Table(table)
			return nil
		},
	}
}
