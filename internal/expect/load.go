// Package expect reads a user's file of expectations, and checks them against the simulator.
package expect

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/target"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/schema"
	"github.com/retrylint/retrylint/sim"
)

// formatVersion is the newest format that this release reads.
const formatVersion = 1

// Test is one named expectation, ready to check.
type Test struct {
	Name string
	// Place is file:line.
	Place string
	Case  *whatif.Case

	outcome                    sim.Outcome
	seen                       sim.Seen
	withinMs                   *int64
	maxRequests                int
	answeredBy                 string
	noDuplicates, noEarlyRetry bool
}

// readTests reads a file. Slips in it are findings; an error means that it could not be read.
func readTests(f *syntax.File, onRelease string) ([]Test, []lint.Finding, error) {
	f, fault, err := config.Parse(f)
	if err != nil {
		return nil, nil, err
	}
	if fault != nil {
		return nil, []lint.Finding{lint.SyntaxFinding(fault)}, nil
	}
	if version, _ := f.Root.Get("version").AsNumber(); version > formatVersion {
		return nil, nil,
			fmt.Errorf("%s is in format %s, and this retrylint reads only format %d: upgrade it", f.Name, human.Number(version), formatVersion)
	}
	l := loader{file: f, onRelease: onRelease, configs: map[string]*config.Config{"": config.Loader{}.Defaults()}}
	l.findDuplicates(f.Root)
	l.findings = append(l.findings, lint.Validate(schema.Expectations(), f.Root)...)
	var tests []Test
	if len(l.findings) == 0 {
		for _, n := range f.Root.Get("tests").Items() {
			tests = append(tests, l.test(n))
		}
	}
	lint.Sort(l.findings, nil)
	l.findings = slices.CompactFunc(l.findings, func(a, b lint.Finding) bool { return a.Span == b.Span && a.Text == b.Text })
	for i := range l.findings {
		l.findings[i].Fix = nil // `test` has no --fix
	}
	return tests, l.findings, nil
}

type loader struct {
	file      *syntax.File
	onRelease string
	files     config.Loader // has no environment, so that everyone gets the same
	configs   map[string]*config.Config
	findings  []lint.Finding
}

func (l *loader) reject(span syntax.Span, message string) {
	l.add(span, item.Item{Topic: "invalid-value", Severity: lint.Error, Text: safetext.Scrub(message)})
}

func (l *loader) add(span syntax.Span, it item.Item) {
	l.findings = append(l.findings, lint.Finding{Item: it, Span: span})
}

// findDuplicates matters here because the earlier key, perhaps an expectation, would silently go unchecked.
func (l *loader) findDuplicates(n *syntax.Node) {
	seen := map[string]bool{}
	for _, m := range n.Members() {
		if seen[m.Key] {
			text := "duplicate key " + safetext.Key(m.Key)
			l.add(m.KeySpan, item.Item{Topic: "duplicate-key", Severity: lint.Error, Text: text, Repair: "keep one"})
		}
		seen[m.Key] = true
		l.findDuplicates(m.Value)
	}
	for _, item := range n.Items() {
		l.findDuplicates(item)
	}
}

func (l *loader) test(n *syntax.Node) Test {
	want := n.Get("expect")
	maxRequests, _ := want.Get("maxRequests").AsNumber()
	t := Test{
		Name: safetext.Escape(n.Get("name").AsString()), Place: config.Place(n.Get("name").Span),
		outcome: sim.Outcome(want.Get("outcome").AsString()), maxRequests: int(maxRequests), answeredBy: want.Get("answeredBy").AsString(),
		seen:         sim.Seen(want.Get("seen").AsString()),
		noDuplicates: want.Get("noDuplicates").IsTrue(), noEarlyRetry: want.Get("noEarlyRetry").IsTrue(),
	}
	if within := want.Get("within"); within != nil {
		ms, err := human.ParseMs(plainText(within))
		t.withinMs = &ms
		if err != nil {
			l.reject(within.Span, "within is not a duration: write milliseconds, or a unit as in \"60s\"")
		}
	}
	if len(t.claims()) == 0 {
		l.reject(n.Member("expect").KeySpan, "this expects nothing: false only leaves a check out")
	}
	t.Case = l.resolve(n)
	if t.Case != nil {
		l.rejectImpossible(t, want)
	}
	return t
}

// rejectImpossible finds an expectation that no script could meet on the test's operation.
func (l *loader) rejectImpossible(t Test, want *syntax.Node) {
	if t.outcome == sim.Parked && t.Case.Scenario().Operation != channel.Reply {
		l.reject(want.Get("outcome").Span, `only a whole reply can be parked: add operation: "reply"`)
	}
	if t.seen != "" && t.Case.Scenario().Operation != channel.Reply {
		l.reject(want.Get("seen").Span, `only a whole reply says what the reader sees: add operation: "reply"`)
	}
	answeredBy := want.Get("answeredBy")
	if answeredBy == nil {
		return
	}
	chain := t.Case.Chain()
	if chain == nil {
		l.reject(answeredBy.Span, `only a whole turn says which model answers: add operation: "run"`)
		return
	}
	var names []string
	for _, m := range chain.Models {
		names = append(names, m.Name)
	}
	// A model that has left the chain is a failed test. Only a name of another form is a slip.
	if !strings.Contains(t.answeredBy, "/") {
		l.reject(answeredBy.Span, "answeredBy is written provider/model: the chain has "+human.List(names))
	}
}

func (l *loader) resolve(n *syntax.Node) *whatif.Case {
	inherited := func(key string) *syntax.Node { return cmp.Or(n.Get(key), l.file.Root.Get(key)) }
	c, err := l.config(inherited("config").AsString())
	if err != nil {
		l.reject(inherited("config").Span, err.Error())
		return nil
	}
	in := effective.Inputs{
		Release: inherited("openclaw").AsString(), ReleaseSource: release.FromTest, Channel: sim.Channel(n.Get("channel").AsString()),
		Account: n.Get("account").AsString(), Operation: n.Get("operation").AsString(), Script: n.Get("script").AsString(),
		Agent: n.Get("agent").AsString(),
	}
	for _, s := range settings.All {
		if value := n.Get(s.TestKey); s.TestKey != "" && value != nil {
			text, err := s.Kind.Parse(plainText(value))
			if err != nil {
				l.reject(value.Span, s.TestKey+": "+err.Error())
			}
			in = in.With(s, text)
		}
	}
	if _, err := target.For(c, in.Release, in.ReleaseSource); err != nil {
		l.reject(inherited("openclaw").Span, err.Error())
		return nil
	}
	if l.onRelease != "" {
		in.Release, in.ReleaseSource = l.onRelease, release.FromFlag
	}
	k, err := whatif.Resolve(c, in)
	step, inScript := errors.AsType[*sim.ScriptError](err)
	switch {
	case inScript:
		span := n.Get("script").Span
		if !strings.Contains(span.Text(), `\`) { // escapes would shift the offsets
			span.Start, span.End = span.Start+1+step.Start, span.Start+1+step.End
		}
		if word := in.Script[step.Start:step.End]; !safetext.IsScript(word) {
			step.Message = "this is not a step: use a status such as 429, or one of " + strings.Join(sim.StepNames(), ", ")
		}
		l.reject(span, step.Message)
	case err != nil:
		l.reject(l.culprit(c, in, n).Span, err.Error())
	case k.AccountError() != nil && (c.Root != nil || c.Name() == ""):
		l.reject(n.Get("account").Span, k.AccountError().Error())
	}
	return k
}

// plainText returns a value as it would be typed after a flag.
func plainText(n *syntax.Node) string {
	switch number, _ := n.AsNumber(); n.Kind() {
	case syntax.Number:
		return human.Number(number)
	case syntax.Bool:
		return strconv.FormatBool(n.IsTrue())
	case syntax.Array:
		var items []string
		for _, item := range n.Items() {
			items = append(items, plainText(item))
		}
		return strings.Join(items, ",")
	default:
		return n.AsString()
	}
}

// culprit is the value of a test to point at when it cannot be resolved.
func (l *loader) culprit(c *config.Config, in effective.Inputs, test *syntax.Node) *syntax.Node {
	if _, err := c.Agent(in.Agent); err != nil && in.Agent != "" {
		return test.Get("agent")
	}
	return cmp.Or(test.Get("operation"), test.Get("channel"), test.Get("name"))
}

func (l *loader) config(path string) (c *config.Config, err error) {
	if path != "" && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(l.file.Path), path)
	}
	if l.configs[path] == nil {
		if info, err := l.files.Stat(path); err == nil && !info.Regular {
			return nil, fmt.Errorf("%s is not a regular file", path)
		}
		c, err = l.files.LoadFile(path)
		if err != nil {
			return nil, err
		}
		l.configs[path] = c
	}
	return l.configs[path], nil
}
