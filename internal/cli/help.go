package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/output/page"
)

// flagGroup is flags that help lists under a heading.
type flagGroup struct {
	heading string
	names   []string
}

// rarerFlags returns the groups that follow a command's common flags, which are all the others.
func rarerFlags() []flagGroup {
	var block, chat, model []string
	for _, s := range settings.All {
		switch {
		case s.Place == settings.InBlock:
			block = append(block, s.Flag)
		case s.On(channel.Telegram):
			chat = append(chat, s.Flag)
		default:
			model = append(model, s.Flag)
		}
	}
	return []flagGroup{
		{"Whose settings:", []string{"profile", "no-config", "account", "agent"}},
		{"For hooks and CI:", []string{"strict", "disable", "whole", "affected", "stdin-filename", "schema"}},
		{"What if, in a retry block:", block},
		{"What if, for a reply:", chat},
		{"What if, for a model:", model},
		{"Jitter:", []string{"seed", "draw", "runs"}},
	}
}

// writeHelp writes what a command does and its examples, then its common flags, then the rest in groups.
func (a *app) writeHelp(cmd *cobra.Command, _ []string) {
	p := page.Terminal(a.out, a.ink)
	about, takesScript := strings.CutSuffix(cmd.Long, scriptHelp)
	if about == "" {
		about = cmd.Short + "."
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(about), "\n\n") {
		if strings.HasPrefix(paragraph, " ") || strings.HasPrefix(paragraph, "\t") {
			p.Verbatim("", paragraph)
		} else {
			p.Say(page.Plain, strings.ReplaceAll(paragraph, "\n", " "))
		}
		p.Gap()
	}
	p.Line(page.Strong.On("Usage:").And(" " + cmd.UseLine()))
	if cmd.Example != "" {
		p.Heading(2, page.Plain, "Examples:")
		for line := range strings.Lines(cmd.Example) {
			switch line = strings.TrimSpace(line); {
			case line == "":
				p.Gap()
			case strings.HasPrefix(line, "#"):
				p.Indented(2).Say(page.Faint, line)
			default:
				command, remark, _ := strings.Cut(line, " #")
				if remark != "" {
					p.Indented(2).Say(page.Faint, "#"+remark)
				}
				p.Indented(2).Command(strings.TrimSpace(command))
			}
		}
	}
	writeCommands(p, cmd)
	writeFlags(p, cmd)
	if takesScript {
		p.Heading(2, page.Plain, "Scripts:")
		intro, steps, _ := strings.Cut(scriptHelp, "\n\n")
		p.Indented(2).Say(page.Plain, intro)
		for line := range strings.Lines(steps) {
			step, meaning, _ := strings.Cut(strings.TrimPrefix(strings.TrimRight(line, "\n"), "  "), "  ")
			p.Indented(2).Labelled(page.Accent.On(step), len("429:retry_after=2.5      "), page.Plain.On(strings.TrimSpace(meaning)))
		}
	}
}

func writeCommands(p page.Page, parent *cobra.Command) {
	for _, group := range append(slices.Clone(parent.Groups()), &cobra.Group{Title: "Other commands:"}) {
		commands := slices.DeleteFunc(slices.Clone(parent.Commands()), func(c *cobra.Command) bool {
			return c.GroupID != group.ID || !c.IsAvailableCommand()
		})
		if len(commands) > 0 {
			p.Heading(2, page.Plain, group.Title)
		}
		for _, c := range commands {
			p.Indented(2).Labelled(page.Accent.On(c.Name()), c.NamePadding()+1, page.Plain.On(c.Short))
		}
	}
}

func writeFlags(p page.Page, cmd *cobra.Command) {
	groups := append([]flagGroup{{heading: "Flags:"}}, rarerFlags()...)
	flags := make([][]*pflag.Flag, len(groups))
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if group := max(0, slices.IndexFunc(groups, func(g flagGroup) bool { return slices.Contains(g.names, f.Name) })); !f.Hidden {
			flags[group] = append(flags[group], f)
		}
	})
	for i, group := range groups {
		if len(flags[i]) > 0 {
			p.Heading(2, page.Plain, group.heading)
		}
		labels, usages, width := []string{}, []string{}, 0
		for _, f := range flags[i] {
			value, usage := pflag.UnquoteUsage(f)
			label := "--" + f.Name
			if f.Shorthand != "" {
				label = "-" + f.Shorthand + ", " + label
			}
			if f.NoOptDefVal == "" {
				label += " " + strings.ToUpper(value)
			}
			if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "[]" {
				usage += " (default " + f.DefValue + ")"
			}
			labels, usages, width = append(labels, label), append(usages, usage), max(width, len(label)+2)
		}
		for j, label := range labels {
			p.Indented(2).Labelled(page.Accent.On(label), width, page.Plain.On(usages[j]))
		}
	}
}
