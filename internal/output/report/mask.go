package report

import (
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// configMask returns the mask for a file of a config, which also lets the values in shown through.
// Only in a file that parses is it known which key a value has.
func configMask(f *syntax.File, shown map[*syntax.Node]bool) *safetext.Mask {
	mask := safetext.NewMask(f.Text)
	if f.Root == nil {
		return mask
	}
	mask.IsPublic = func(offset int) bool {
		path, value := scalarAt(f, offset)
		// A small number in a retry setting is no secret, even under a key that no release has.
		const longestNumber = 6
		isTiming := value.Kind() == syntax.Number && len(value.Text()) <= longestNumber && slices.ContainsFunc(path, lint.NamesTiming)
		return value != nil && (shown[value] || isTiming && path[0] != "env" || keys.MayShow(path, value))
	}
	return mask
}

// movedValues returns the values that go from one key to another between the files before and after a change,
// and that may be shown under either. To hide such a value on one side only would make the move look like a change.
func movedValues(files []*syntax.File) map[*syntax.Node]bool {
	type setting struct{ path, text string }
	sides, isPublic := map[setting][]*syntax.Node{}, map[string]bool{}
	paths := map[*syntax.Node][]string{}
	for _, f := range files {
		for below, m := range wholeschema.Below(f.Root) {
			if path := slices.Concat(f.IncludedAt, below); m.Value.Kind() < syntax.Array {
				s := setting{strings.Join(path, "\x00"), m.Value.Text()}
				sides[s], paths[m.Value] = append(sides[s], m.Value), path
			}
		}
	}
	maps.DeleteFunc(sides, func(_ setting, values []*syntax.Node) bool { return len(values) > 1 }) // these stay where they are
	for s, values := range sides {
		isPublic[s.text] = isPublic[s.text] || keys.MayShow(paths[values[0]], values[0])
	}
	moved := map[*syntax.Node]bool{}
	for s, values := range sides {
		moved[values[0]] = isPublic[s.text]
	}
	return moved
}

// scalarAt returns the scalar value that holds an offset and its path in the whole config, or nil.
func scalarAt(f *syntax.File, offset int) ([]string, *syntax.Node) {
	path, n := slices.Clone(f.IncludedAt), f.Root
	for n.Kind() >= syntax.Array {
		members, items := n.Members(), n.Items()
		if i := sort.Search(len(members), func(i int) bool { return members[i].Value.End > offset }); i < len(members) {
			path, n = append(path, members[i].Key), members[i].Value
		} else if i := sort.Search(len(items), func(i int) bool { return items[i].End > offset }); i < len(items) {
			path, n = append(path, strconv.Itoa(i)), items[i]
		} else {
			return nil, nil
		}
	}
	if offset < n.Start || offset >= n.End {
		return nil, nil
	}
	return path, n
}
