package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/manual"
	"github.com/retrylint/retrylint/internal/output/report"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// pageOptions say what one page holds. They come from the command line, and then from a region's marker.
type pageOptions struct {
	options
	page, scripts, pictures string
	all                     bool
}

func (o *pageOptions) addFlags(cmd *cobra.Command) {
	o.page = "behaviour"
	choiceFlag(cmd, "page", "what to write", &o.page, "behaviour", "releases", "rules")
	cmd.Flags().StringVar(&o.scripts, "scripts", "", "write the timelines of the tests in this `file` of expectations instead")
	cmd.Flags().StringVar(&o.pictures, "pictures", "", "also draw each timeline as an SVG file in this `folder`")
	cmd.Flags().BoolVar(&o.all, "all", false, "also cover single sends and calls, and channels that the config lacks")
	o.addConfig(cmd, false)
	o.addSubject(cmd, everyChannel)
}

// withMarker applies a marker's flags. Its paths are from dir, and a file that someone else wrote cannot write outside it.
func (o *pageOptions) withMarker(words []string, dir string) (*pageOptions, error) {
	var marker cobra.Command
	region := &pageOptions{}
	region.addFlags(&marker)
	*region = *o
	flags := marker.Flags()
	if err := flags.Parse(words); err != nil {
		return nil, err
	}
	switch {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("a marker takes only flags, such as --channel discord; found %s", safetext.Quoted(flags.Arg(0)))
	case flags.Changed("pictures") && !filepath.IsLocal(region.pictures):
		return nil, errors.New("a marker's --pictures must be a folder below the file's own")
	case region.noConfig:
		region.configPath = ""
	}
	for name, path := range map[string]*string{"config": &region.configPath, "scripts": &region.scripts, "pictures": &region.pictures} {
		if flags.Changed(name) && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
	return region, nil
}

func (a *app) docsCommand() *cobra.Command {
	var o pageOptions
	var output string
	var checkOnly bool
	cmd := &cobra.Command{
		Use:   "docs [FILE]",
		Short: "Write the retry behaviour of a config, or the defaults, as Markdown",
		Long: `Write the retry behaviour of a config, or of the defaults, as Markdown: settings, waits, faults and worked
timelines; or, with --scripts, the timelines of your own tests. The environment and .env files are
ignored, and no config is looked for, so that everyone gets the same text.

With FILE (or --output), a new file is created. In an existing one, only the text between the lines
` + manual.BeginMarker + " and " + manual.EndMarker + ` is replaced. A file may have several such
regions, each with flags of its own, whose paths are from the file's folder:

  <!-- retrylint:begin --scripts retry.test.json5 --pictures img -->`,
		Example: `  retrylint docs --openclaw latest
  retrylint docs --config openclaw.json RETRIES.md
  retrylint docs --config openclaw.json --check RETRIES.md
  retrylint docs --scripts retry.test.json5 --pictures img OUTAGES.md`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 1 && output != "":
				return errors.New("name the file once: as FILE or with --output")
			case len(args) == 1:
				output = args[0]
			case output == "" && (checkOnly || o.pictures != ""):
				return errors.New("--check and --pictures need the FILE that they are for")
			}
			if output != "" {
				return a.refreshDocs(&o, output, checkOnly)
			}
			text, err := a.docsPage(&o, &manual.Gallery{})
			if err == nil {
				_, err = a.out.WriteString(text)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to create or refresh (default: standard output)")
	cmd.Flags().BoolVar(&checkOnly, "check", false, "write nothing; exit 1 with a diff if the file or a picture is stale")
	o.addFlags(cmd)
	return cmd
}

func (a *app) docsPage(o *pageOptions, gallery *manual.Gallery) (string, error) {
	var text strings.Builder
	var err error
	gallery.Dir = o.pictures
	switch {
	case o.page == "releases":
		err = manual.Releases(&text)
	case o.page == "rules":
		err = manual.Rules(&text)
	case o.scripts != "":
		err = a.scriptsPage(&text, o, gallery)
	default:
		var c *config.Config
		if c, err = a.load(config.Loader{}, o.configPath); err != nil {
			return "", err
		}
		if err = a.refuseErrors(c, &o.options); err == nil {
			err = manual.Behaviour(&text, c, o.Inputs, o.all, gallery)
		}
	}
	return text.String(), err
}

func (a *app) scriptsPage(text *strings.Builder, o *pageOptions, gallery *manual.Gallery) error {
	f, err := a.read(o.scripts)
	if err != nil {
		return err
	}
	suite, err := expect.LoadSuite(f, o.Release)
	if err != nil {
		return err
	}
	report.Findings(a.out, suiteFindings(suite), a.ink)
	switch {
	case len(suite.Slips) > 0:
		return notExpectations(f)
	case len(suite.Refusals) > 0:
		return errFindings
	}
	return manual.Scripts(text, suite.Tests, gallery)
}
