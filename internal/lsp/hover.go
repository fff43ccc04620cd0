package lsp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// hover says what a key takes and, in a retry block or a model chain, what it leads to.
func (s *server) hover(p documentParams) (*hover, error) {
	d, cursor, err := s.cursor(p)
	if err != nil {
		return nil, err
	}
	s.publish("") // the answer may rest on a file that has changed on the disk
	r := d.first
	at, _ := wordAt(d.text, cursor)
	if r == nil || at.raw == "" {
		return nil, nil
	}
	path := slices.Concat(d.root, at.path)
	c := newCard(s.markup, r.Target.Remark)
	if at.isKey {
		path = append(path, at.text())
		if takes := describe(s.table(r), path); takes != "" {
			c.say(safetext.Key(at.text()) + " takes " + takes + ".")
		}
	}
	if err := c.consequences(r, path); err != nil {
		c.say("Not simulated: " + safetext.Scrub(err.Error()) + ".")
	}
	if c.text.Len() == 0 {
		return nil, nil
	}
	h := &hover{Range: d.between(at.start, at.end)}
	h.Contents.Kind, h.Contents.Value = s.markup, strings.TrimSpace(c.text.String())
	return h, nil
}

// blockOf returns the channel of the retry block that a path is in, and the length of the block's own path.
func blockOf(path []string) (chat channel.ID, depth int, found bool) {
	switch {
	case len(path) < 3 || path[0] != "channels" || !channel.ID(path[1]).HasBlock():
	case path[2] == config.BlockKey:
		return channel.ID(path[1]), 3, true
	case len(path) >= 5 && path[2] == "accounts" && path[4] == config.BlockKey:
		return channel.ID(path[1]), 5, true
	}
	return "", 0, false
}

// chainOf returns the path of the agent, or of the defaults, whose model setting a path is in.
func chainOf(path []string) (owner []string, found bool) {
	switch {
	case len(path) < 3 || path[0] != "agents":
	case path[1] == "defaults" && path[2] == "model":
		return path[:2], true
	case len(path) >= 4 && (path[1] == "list" || path[1] == "entries") && path[3] == "model":
		return path[:3], true
	}
	return nil, false
}

func (c *card) consequences(r *review, path []string) error {
	in := effective.Inputs{Release: r.Target.Version, ReleaseSource: r.Target.Source}
	chat, depth, isInBlock := blockOf(path)
	owner, isInChain := chainOf(path)
	switch {
	case !isInBlock && !isInChain:
	case len(lint.Blockers(r.Config, r.Target)) > 0:
		c.say("Mend the config's errors to see what this leads to.")
	case isInBlock:
		in.Channel = chat
		return c.block(r.Config, path[:depth], in)
	default:
		return c.chain(r.Config, owner, in)
	}
	return nil
}

// block tells what the accounts that a retry block governs do.
func (c *card) block(loaded *config.Config, path []string, in effective.Inputs) error {
	groups, err := whatif.Senders(loaded, in)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(groups, func(g whatif.Group) bool { return g.Block().Member != nil && slices.Equal(g.Block().Path(), path) })
	switch {
	case !groups[0].IsTunable():
		i = 0
		c.say("This release has no retry block. These are its built-in timings.")
	case i < 0:
		c.say("No account uses this block.")
		return nil
	}
	survey := whatif.SurveyOf(groups[i:i+1], nil, false)
	sender := survey.Channels[0]
	c.say("In force for " + render.InForce(whatif.Summary{Senders: survey.Channels})[0] + ".")
	if err := c.waits(groups[i].Case); err != nil {
		return err
	}
	if sender.Reply == nil {
		c.table(func(p page.Page) { render.SinglesTables(p, sender) })
		c.say(render.SurvivesLegend + " " + render.NotSimulated)
	} else {
		c.say("A bot's whole reply (" + string(sender.Reply.Evidence) + "):")
		c.whole(sender.Reply)
	}
	c.subject(survey.Subject)
	return nil
}

func (c *card) waits(k *whatif.Case) error {
	const lead, mostShown = "While one send is answered with 429 and no hint, ", 8
	refused, err := k.WithScript(fmt.Sprintf("429x%d", mostShown+1))
	if err != nil {
		return err
	}
	t, err := refused.Timeline()
	if err != nil {
		return err
	}
	var waits []string
	for _, r := range t.Requests[:min(mostShown, len(t.Requests)-1)] {
		waits = append(waits, human.Range(r.WaitMinMs, r.WaitMaxMs))
	}
	switch {
	case len(waits) == 0:
		c.say(lead + "it is not sent again.")
	case t.Outcome == sim.Delivered:
		c.say(lead + "the waits are " + strings.Join(waits, ", ") + " and so on.")
	default:
		c.say(lead + "it waits " + human.List(waits) + ", and then gives up.")
	}
	return nil
}

// chain tells when an agent's fallback is asked, and what outage its turn survives.
func (c *card) chain(loaded *config.Config, owner []string, in effective.Inputs) error {
	agents := loaded.Agents()
	i := slices.IndexFunc(agents, func(a config.Agent) bool {
		return slices.Equal(a.Path, owner) || owner[1] == "defaults" && a.Entry.Get("model") == nil
	})
	if i < 0 {
		c.say("No agent uses this setting as it stands.")
		return nil
	}
	in.Agent, in.Operation = agents[i].ID, channel.Run
	k, err := whatif.Resolve(loaded, in)
	if err != nil {
		return err
	}
	turn := k.Table(k.Effects())
	var names []string
	for _, m := range turn.Chain.Models {
		names = append(names, m.Name)
	}
	order := strings.Join(names, ", then ")
	if len(names) == 1 {
		order += ", and no other model"
	}
	c.say("Agent " + turn.Chain.Agent + " tries " + order + ".")
	c.whole(turn)
	c.subject(k.Subject())
	return nil
}

func (c *card) whole(t *whatif.Table) {
	c.table(func(p page.Page) { render.WholeTable(p, t) })
	c.say(strings.Join(append(render.TurnNotes(t), render.SurvivesLegend), " "))
}
