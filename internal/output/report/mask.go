package report

import (
	"slices"
	"sort"
	"strconv"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// configMask returns the mask for a file of a config. Only in one that parses is it known which key a value has.
func configMask(f *syntax.File) *safetext.Mask {
	mask := safetext.NewMask(f.Text)
	if f.Root == nil {
		return mask
	}
	mask.IsPublic = func(offset int) bool {
		path, value := scalarAt(f, offset)
		// A small number in a retry setting is no secret, even under a key that no release has.
		const longestNumber = 6
		isTiming := value.Kind() == syntax.Number && len(value.Text()) <= longestNumber && slices.ContainsFunc(path, lint.NamesTiming)
		return value != nil && (isTiming && path[0] != "env" || keys.MayShow(path, value))
	}
	return mask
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
