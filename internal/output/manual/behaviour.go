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

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// The middle draw leaves a backoff as it is, which makes the tables easy to follow.
const middleDraw = 0.5

// Behaviour writes the team page: what a config, or the defaults, lead to. With all, it has the channels that the config lacks too.
func Behaviour(w io.Writer, c *config.Config, in effective.Inputs, all bool, gallery *Gallery) error {
	in.Draw = cmp.Or(in.Draw, new(middleDraw))
	survey, err := whatif.TakeSurvey(c, in, all)
	if err != nil {
		return err
	}
	p := page.Markdown(w)
	view := render.NewSurveyView(p, survey)
	writeSummary(view)
	for _, sender := range survey.Channels {
		if view.Sender(sender); len(sender.Faults) > 0 && sender.Case.Channel().IsChat() || len(survey.Turns) == 0 {
			writeSingles(p, sender, gallery)
		} else if sender.Reply != nil {
			writeWorked(p, sender.Reply.Case, "ECONNREFUSED@20s", gallery)
		}
	}
	for _, turn := range survey.Turns {
		view.Turn(turn)
		writeWorked(p, turn.Case, "529:on="+turn.Case.Name()+"@10m", gallery)
	}
	p.Heading(2, page.Plain, "Notes")
	p.Items(survey.Warnings...)
	view.Closing()
	return nil
}

// writeSummary writes the title and at most ten lines: the verdicts, and what the page rests on.
func writeSummary(v render.SurveyView) {
	const mostVerdicts = 8
	subject := "the built-in defaults"
	if v.Config != "" {
		subject = filepath.Base(v.Config)
	}
	v.Heading(1, page.Plain, "Retry behaviour of "+subject)
	verdicts := v.Verdicts()
	if left := len(verdicts) - mostVerdicts + 1; left > 1 {
		verdicts = append(verdicts[:mostVerdicts-1], page.Plain.On(strconv.Itoa(left)+" more agents and channels follow below."))
	}
	for _, verdict := range verdicts {
		v.Bullet(verdict)
	}
	v.Bullet(page.Plain.On("This is for " + v.OpenClaw.String() + "."))
	if v.OpenClaw.Version == release.Documented {
		v.Bullet(page.Strong.On("No real release keeps to all of the documented policy,").And(
			" and the current one refuses a retry block. Name yours with --openclaw."))
	}
}

const longestTable = 20

// writeWorked leaves out an example that very many attempts make too long to read, or to run.
func writeWorked(p page.Page, k *whatif.Case, script string, gallery *Gallery) {
	played, err := k.WithScript(script)
	if err != nil {
		return
	}
	if s, err := played.Simulate(); err == nil && len(s.Requests) <= longestTable {
		p.Heading(3, page.Plain, "Timeline: "+script)
		gallery.timeline(p, k.Name()+" "+script, s)
	}
}

var workedScripts = map[sim.Channel][]string{
	sim.Telegram:  {"429:retry_after=2 503 ok", "ECONNREFUSED@20s"},
	sim.Discord:   {"429:retry_after=2 503 ok", "503@20s"},
	sim.Anthropic: {"529 429:retry-after=120"},
	sim.OpenAI:    {"500 429:retry-after=30 ok"},
}

// writeSingles writes the waits and the examples of a single send or call.
func writeSingles(p page.Page, sender whatif.Sender, gallery *Gallery) {
	k := sender.Case
	writeBrokenPromises(p, k, sender.Faults)
	writeWaits(p, k)
	for _, script := range workedScripts[k.Channel()] {
		writeWorked(p, k, script, gallery)
	}
}

// writeBrokenPromises names the documented retries that the current release does not make.
func writeBrokenPromises(p page.Page, k *whatif.Case, documented []whatif.Effect) {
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
			faults = append(faults, now.Fault)
		}
	}
	if len(faults) > 0 {
		p.Say(page.Strong, current.Target().Name()+" does not retry a "+operation+" after "+human.Either(faults)+".")
	}
}

// writeWaits writes the waits of a send or a call whose connection is refused, if it is retried.
func writeWaits(p page.Page, k *whatif.Case) {
	refused, err := k.WithScript(fault.Named(fault.Refused).Repeated(longestTable).String())
	if err != nil {
		return
	}
	t, err := refused.Timeline()
	if err != nil || len(t.Requests) == 1 {
		return
	}
	table := page.NewTable("after attempt", "wait", "jitter range", "total so far")
	var least, most int64
	for i, r := range t.Requests[:len(t.Requests)-1] {
		least, most = least+r.WaitMinMs, most+r.WaitMaxMs
		table.AddWords(strconv.Itoa(i+1), human.Exact(r.WaitMs), human.Range(r.WaitMinMs, r.WaitMaxMs), human.Range(least, most))
	}
	if t.Policy.Attempts > len(t.Requests) {
		table.AddWords(fmt.Sprintf("and so on, to %d", t.Policy.Attempts-1))
	}
	p.Heading(3, page.Plain, "Waits")
	p.Table(table)
}
