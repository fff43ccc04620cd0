// Package manual writes the pages that `retrylint docs` generates, and keeps
// them up to date in a file. Every figure on them comes from the simulator.
package manual

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim"
)

// The middle draw leaves a backoff as it is, which makes the tables easy to follow.
const middleDraw = 0.5

// Behaviour writes what a config, or the defaults, lead to.
func Behaviour(w io.Writer, c *config.Config, in effective.Inputs, gallery *Gallery) error {
	in.Draw = cmp.Or(in.Draw, new(middleDraw))
	survey, err := whatif.TakeSurvey(c, in, true)
	if err != nil {
		return err
	}
	subject := "the built-in defaults"
	if c.Name() != "" {
		subject = render.Code(filepath.Base(c.Name()))
	}
	fmt.Fprintf(w, "Retry behaviour of %s on %s.\n\n%s\n\n", subject, survey.OpenClaw, legend(survey))
	writeStanding(w, survey.Channels[0].Case.Target())
	writeWarnings(w, survey.Warnings)
	for _, sender := range survey.Channels {
		if !sender.Case.Channel().IsChat() && len(survey.Turns) > 0 && !slices.ContainsFunc(sender.Faults, func(c whatif.Effect) bool { return c.Retried }) {
			continue // the SDK retries nothing, so the whole turn below says it all
		}
		fmt.Fprintf(w, "## %s\n\n", render.SenderName(sender, survey.OpenClaw.Evidence, render.Code))
		for i := range sender.Settings {
			localise(&sender.Settings[i].Origin, c.Name())
		}
		if err := writeSender(w, sender.Case, sender, survey.Fixed, gallery); err != nil {
			return err
		}
	}
	writeRuns(w, survey, gallery)
	if survey.CapUnused {
		return nil
	}
	localise(&survey.SDKCap.Origin, c.Name())
	fmt.Fprintf(w, "## SDK wait cap\n\nThe cap is **%s** (%s), and is set by `%s`. Where a model call has it, a longer hint ends the SDK's retries, "+
		"so that OpenClaw can fail over. `off` removes it.\n", survey.SDKCap.Value(), render.Prose(survey.SDKCap.String()), stainless.CapVariable)
	return nil
}

func legend(survey *whatif.Survey) string {
	if survey.Channels[0].Reply != nil || len(survey.Turns) > 0 {
		return render.StoryLegend
	}
	return render.FaultsLegend + " " + render.NotSimulated
}

func writeStory(w io.Writer, story whatif.Table, configName string) {
	story.Delivery = portableDelivery(story.Delivery, configName)
	render.StoryTable(&story, render.Code, paint.Palette{}).Markdown(w)
	if notes := render.StoryNotes(&story, render.Code); len(notes) > 0 {
		fmt.Fprint(w, strings.Join(notes, " "), "\n\n")
	}
}

func writeRuns(w io.Writer, survey *whatif.Survey, gallery *Gallery) {
	if survey.TurnsUnknown != "" {
		fmt.Fprintf(w, "There is no table of whole turns: %s.\n\n", render.Prose(survey.TurnsUnknown))
	}
	for _, run := range survey.Turns {
		k := run.Case
		fmt.Fprintf(w, "## %s\n\n", render.RunName(run, survey.OpenClaw.Evidence, render.Code))
		render.ChainTable(portableChain(*run.Chain, survey.Config), render.Code).Markdown(w)
		writeStory(w, *run, survey.Config)
		writeWorked(w, k, "529:on="+k.Name()+"@10m", gallery)
	}
}

// writeWorked leaves out an example that very many attempts make too long to read, or to run.
func writeWorked(w io.Writer, k *whatif.Case, script string, gallery *Gallery) {
	if s, err := play(k, script); err == nil && len(s.Requests) <= longestTable {
		fmt.Fprintf(w, "### Timeline: %s\n\n", render.Code(script))
		gallery.timeline(w, k.Name()+" "+script, s)
	}
}

func play(k *whatif.Case, script string) (*whatif.Simulation, error) {
	played, err := k.WithScript(script)
	if err != nil {
		return nil, err
	}
	return played.Simulate()
}

// writeStanding says where the retry block stands, if the page could mislead a reader about that.
func writeStanding(w io.Writer, target release.Target) {
	switch {
	case target.IsDocumented():
		fmt.Fprint(w, "**No release is named, so this page shows the documented policy, and no real release keeps to all of it.** "+
			"The current release refuses to start with a `retry` block, and leaves out the retries that are listed below each chat channel's faults. "+
			"Name yours with `--openclaw`.\n\n")
	case target.Has(release.RefusesBlock):
		fmt.Fprintf(w, "**%s refuses a config that has a `retry` block.** The Telegram and Discord values below are built in, and cannot be set.\n\n", target.Name())
	}
}

func writeWarnings(w io.Writer, warnings item.List) {
	for _, warning := range warnings {
		fmt.Fprintf(w, "**Warning:** %s.\n\n", render.Prose(warning.Text))
	}
}

var workedScripts = map[sim.Channel][]string{
	sim.Telegram:  {"429:retry_after=2 503 ok", "ECONNREFUSED@20s"},
	sim.Discord:   {"429:retry_after=2 503 ok", "503@20s"},
	sim.Anthropic: {"529 429:retry-after=120"},
	sim.OpenAI:    {"500 429:retry-after=30 ok"},
}

const longestTable = 20

func writeSender(w io.Writer, k *whatif.Case, sender whatif.Sender, fixed bool, gallery *Gallery) error {
	if sender.Settings != nil {
		render.SettingsTable(sender.Settings, render.Code).Markdown(w)
	}
	refused, err := play(k, "ECONNREFUSEDx"+strconv.Itoa(longestTable))
	if err != nil {
		return err
	}
	if sender.Reply != nil {
		fmt.Fprint(w, "### What becomes of a reply\n\n")
		writeStory(w, *sender.Reply, k.Config().Name())
	}
	writeSchedule(w, refused.Timeline)
	fmt.Fprint(w, "### Faults\n\n")
	render.FaultTable(sender, fixed, render.Code, paint.Palette{}).Markdown(w)
	writeBrokenPromises(w, k, sender.Faults)

	for _, script := range workedScripts[sender.Case.Channel()] {
		writeWorked(w, k, script, gallery)
	}
	return nil
}

// writeBrokenPromises names the documented retries that the current release does not make.
func writeBrokenPromises(w io.Writer, k *whatif.Case, documented []whatif.Effect) {
	// A model call that the SDK does not retry is left to recovery, so it is no broken promise.
	if !k.Target().IsDocumented() || !k.Channel().IsChat() {
		return
	}
	current, err := k.On(release.Latest)
	if err != nil {
		return
	}
	operation := k.Scenario().Operation
	var faults []string
	for _, now := range current.Effects() {
		isPromised := func(e whatif.Effect) bool { return e.Fault == now.Fault && e.Operation == operation && e.Retried }
		if !now.Retried && slices.ContainsFunc(documented, isPromised) {
			faults = append(faults, render.Code(now.Fault))
		}
	}
	if len(faults) > 0 {
		fmt.Fprintf(w, "**%s does not retry a %s after %s.**\n\n", current.Target().Name(), operation, strings.Join(faults, ", "))
	}
}

func writeSchedule(w io.Writer, t *sim.Timeline) {
	fmt.Fprint(w, "### Waits\n\n")
	if len(t.Requests) == 1 {
		fmt.Fprint(w, "None: a refused connection is not retried.\n\n")
		return
	}
	table := render.Table{{"after attempt", "wait", "jitter range", "total so far"}}
	var least, most int64
	for i, r := range t.Requests[:len(t.Requests)-1] {
		least, most = least+r.WaitMinMs, most+r.WaitMaxMs
		table.Add(strconv.Itoa(i+1), human.Exact(r.WaitMs), human.Range(r.WaitMinMs, r.WaitMaxMs), human.Range(least, most))
	}
	if t.Policy.Attempts > len(t.Requests) {
		table.Add(fmt.Sprintf("and so on, to %d", t.Policy.Attempts-1), "", "", "")
	}
	table.Markdown(w)
}
