// Package wholeschema holds a whole config to a release's table of keys and to the rules that OpenClaw applies
// beyond it, and a retry block to its JSON Schema. Whatever is in doubt is marked so: a finding without a doubt is a refusal.
package wholeschema

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// Kind is what is wrong.
type Kind uint8

// The kinds. Those up to UnsetVariable come from the table alone.
const (
	UnknownKey Kind = iota + 1
	MissingKey
	WrongType
	BadChoice
	OutOfRange    // also an empty string, or an array of the wrong length
	UnsetVariable // a ${NAME} that is not set here, and without which the gateway does not start
	UnknownChannel
	Ownership
	Roster
	Binding // or any other key that names an agent
	Tailscale
	Provider
	Conflict // two keys that cannot stand together as they are
	OpenDMs
	BadForm      // a string that is no duration, URL or the like
	NeedsPlugin  // a name that only a plugin which the release does not ship can supply
	StartBlocked // the file validates, and the gateway then exits
	Empty        // an object or a list that a JSON Schema wants something in
)

// Doubt is why OpenClaw may load a config despite a finding.
type Doubt uint8

// The doubts.
const (
	Certain       Doubt = iota
	OtherRelease        // the table or the rule was not recorded from the target
	ForeignPlugin       // a plugin that is installed there may allow it
	Environment         // the gateway may have a variable or a flag that we do not see
	NotFinite           // some releases let NaN and Infinity through in a channel
	Tolerated           // it does load, and then does not work as meant
)

// Finding is one fault in a config.
type Finding struct {
	Kind  Kind
	Doubt Doubt
	// Path leads to the key at fault, even if that is missing.
	Path []string
	Span syntax.Span
	// Member is the key at fault and Value its value; for a missing key, they are its object's.
	// Member is nil for the root and for an array's item.
	Member *syntax.Member
	Value  *syntax.Node
	// Parent is the object that has an unknown key or channel, or a key of a retry block.
	Parent *syntax.Node
	// Want is what the table takes there; for an unknown key, it is the shape of its object.
	Want keys.Shape

	// Allowed says in words what a JSON Schema takes there.
	Allowed string
	// Repair is what to do, where the rule that was broken says so. It is safe to print.
	Repair string

	problem string // the message, if it does not follow from Want
}

// Key returns the last key of f's path, or "" for the root.
func (f Finding) Key() string {
	if len(f.Path) == 0 {
		return ""
	}
	return f.Path[len(f.Path)-1]
}

// Refused reports whether the target is certain to refuse the config for f.
func (f Finding) Refused() bool { return f.Doubt == Certain }

// Check returns the findings of the table in the config's order, then those of the rules beyond it.
// A config that did not load has none.
func Check(c *config.Config, t *keys.Table) []Finding {
	if c.Root == nil {
		return nil
	}
	return slices.Clone(config.Once(c, t, func() []Finding { return check(c, t) }))
}

func check(c *config.Config, t *keys.Table) []Finding {
	k := &checker{config: c, table: t}
	k.value(nil, c.Root, t.Root)
	k.channels()
	k.beyondTable()
	for i := range k.findings {
		if f := &k.findings[i]; !t.Exact && f.Refused() {
			f.Doubt = OtherRelease
		}
	}
	return k.findings
}

// Fits reports whether one of c's values would pass in a place that takes any of the shapes.
func Fits(c *config.Config, n *syntax.Node, shapes ...keys.Shape) bool {
	return slices.ContainsFunc(shapes, func(s keys.Shape) bool {
		k := checker{config: c}
		k.value(nil, n, s)
		return !slices.ContainsFunc(k.findings, Finding.Refused)
	})
}

type checker struct {
	config   *config.Config
	table    *keys.Table
	path     []string
	findings []Finding
}
