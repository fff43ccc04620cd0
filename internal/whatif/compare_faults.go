package whatif

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// CompareFaults plays the common faults on two targets: on whole replies and runs, and on single
// sends and calls where a target's story is not known. With everything, it plays them on all of
// these, and on the chat channels that the config does not have. An operation picks one kind of story.
func CompareFaults(cfg *config.Config, in effective.Inputs, to string, everything bool) (*Comparison, error) {
	only := in.Operation
	before, err := Groups(cfg, in)
	if err != nil {
		return nil, err
	}
	in.Release, in.ReleaseSource = to, release.FromFlag
	after, err := Groups(cfg, in)
	if err != nil {
		return nil, err
	}
	f := faultComparison{everything: everything && only == "", only: only}
	if !everything && in.Channel == "" {
		before = inUse(cfg, before)
	}
	f.pairGroups(before, after)
	f.pairRuns(before, after)
	switch {
	case only != "" && f.unknown != nil:
		return nil, f.unknown
	case only != "" && len(f.stories) == 0:
		return nil, fmt.Errorf("%s has no operation %s", before[0].Name(), only)
	}

	var c *Comparison
	f.work.SetLimit(runtime.GOMAXPROCS(0))
	f.work.Go(func() error {
		c = newComparison(subjectOf(before), subjectOf(after), after[0].Case)
		return nil
	})
	f.play()
	f.report(c)
	return c, nil
}

// inUse leaves out the chat channels that a config does not have, if it has any.
func inUse(cfg *config.Config, groups []Group) []Group {
	has := func(g Group) bool {
		return g.Channel().IsChat() && cfg.Root.Get("channels", string(g.Channel())) != nil
	}
	if !slices.ContainsFunc(groups, has) {
		return groups
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Channel().IsChat() && !has(g) })
}

// pair is one sender or story on the two targets.
type pair struct {
	before, after *Case
	accounts      []string
	// isTold marks a sender whose whole story is compared too.
	isTold bool
}

// faultComparison gathers the pairs to compare, and then their tables.
type faultComparison struct {
	everything bool
	only       string

	steps, stories []pair
	unknown        error

	work   errgroup.Group
	tables map[tableKey]*tables
}

// tableKey is the same for the many accounts that have equal settings. A run's scenario lacks its chain, so it has its case.
type tableKey struct {
	scenario sim.Scenario
	run      *Case
}

type tables struct {
	steps []Consequence
	story []Endurance
}

func keyOf(k *Case) tableKey {
	if k.Scenario().Operation == channel.Run {
		return tableKey{run: k}
	}
	return tableKey{scenario: k.Scenario()}
}

// pairGroups pairs the senders, and the replies of those that chat.
func (f *faultComparison) pairGroups(before, after []Group) {
	type account struct{ channel, id string }
	counterparts := map[account]*Case{}
	for _, g := range slices.Backward(after) {
		counterparts[account{g.Name(), ""}] = g.Case
		for _, id := range g.AccountIDs {
			counterparts[account{g.Name(), id}] = g.Case
		}
	}
	for _, g := range before {
		other := cmp.Or(counterparts[account{g.Name(), safetext.Key(g.AccountID())}], counterparts[account{g.Name(), ""}])
		sender := pair{before: g.Case, after: other, accounts: g.AccountIDs}
		if g.Channel().IsChat() && f.only != channel.Run {
			was, errBefore := g.Story()
			now, errAfter := other.Story()
			sender.isTold = f.isKnown(errBefore, errAfter)
			if sender.isTold {
				f.stories = append(f.stories, pair{before: was, after: now, accounts: g.AccountIDs})
			}
		}
		f.steps = append(f.steps, sender)
	}
}

func (f *faultComparison) pairRuns(before, after []Group) {
	if f.only == channel.Reply {
		return
	}
	was, errBefore := Runs(before)
	now, errAfter := Runs(after)
	if !f.isKnown(errBefore, errAfter) {
		return
	}
	for i := range was {
		f.stories = append(f.stories, pair{before: was[i], after: now[i]})
	}
	for i, sender := range f.steps {
		f.steps[i].isTold = sender.isTold || !sender.before.Channel().IsChat()
	}
}

func (f *faultComparison) isKnown(errBefore, errAfter error) bool {
	f.unknown = cmp.Or(f.unknown, errBefore, errAfter)
	return errBefore == nil && errAfter == nil
}

// play works out each distinct table once.
func (f *faultComparison) play() {
	f.steps = slices.DeleteFunc(f.steps, func(p pair) bool { return f.only != "" || !f.everything && p.isTold })
	f.tables = map[tableKey]*tables{}
	start := func(k *Case, fill func(*tables)) {
		if f.tables[keyOf(k)] == nil {
			t := &tables{}
			f.tables[keyOf(k)] = t
			f.work.Go(func() error { fill(t); return nil })
		}
	}
	for _, p := range f.stories {
		start(p.after, func(t *tables) { t.story = p.after.endurances() })
		start(p.before, func(t *tables) { t.story = p.before.endurancesAlone() })
	}
	for _, p := range f.steps {
		start(p.after, func(t *tables) { t.steps = p.after.Faults() })
		start(p.before, func(t *tables) { t.steps = p.before.Faults() })
	}
	_ = f.work.Wait() // none of them fails
}

func (f *faultComparison) report(c *Comparison) {
	var areas release.Area
	for _, p := range f.stories {
		before, after := f.tables[keyOf(p.before)].story, f.tables[keyOf(p.after)].story
		c.Stories = append(c.Stories, storyChanges(p.before, p.accounts, before, after)...)
		c.StoryFaults += len(before)
		c.warn(slices.Concat(p.before.Notices(), p.after.Notices()))
		areas |= p.before.Area()
	}
	for _, p := range f.steps {
		c.addDifferences(p, f.tables[keyOf(p.before)].steps, f.tables[keyOf(p.after)].steps)
		areas |= Group{Case: p.before}.areas()
	}
	// The evidence is that of what is reported. A run comes last, and its provider may have a stand-in.
	all := slices.Concat(f.steps, f.stories)
	last := all[len(all)-1]
	c.OpenClaw, c.To = last.before.ClaimOf(areas), last.after.ClaimOf(areas)
	if f.unknown != nil {
		c.StoriesUnknown = safetext.Escape(f.unknown.Error())
	}
	rankStories(c.Stories)
	rank(c.Faults)
	c.Differs = len(c.Faults)+len(c.Stories) > 0
}

// addDifferences pairs the rows of a sender's two tables.
func (c *Comparison) addDifferences(p pair, before, after []Consequence) {
	for i, was := range before {
		if was.IsLike(after[i]) {
			c.Unchanged++
			continue
		}
		d := Difference{Channel: p.before.Channel(), Accounts: p.accounts, Before: was, After: after[i]}
		d.Minor = was.Operation != d.Channel.DefaultOperation()
		d.judge()
		c.Faults = append(c.Faults, d)
	}
}
