package upgrade

import (
	"path/filepath"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Any text may be a secret, and a file may be private or ignored by Git. So a setting stays in its own file if it can.

// holder returns the object in which to write path, and the keys to make below it.
// That is in the refused key's own file, unless path lies outside that file's part of the config, or in a part that it only includes.
func (r *rewrite) holder(path []string) (*syntax.Node, []string) {
	key, from := r.fault.Member.KeySpan, r.fault.Path
	chain := edit.Containers(key.File, key.Start)
	shared := len(from) - 1
	for !isAbove(from[:shared], path[:len(path)-1]) {
		shared--
	}
	if shared < len(from)-len(chain) {
		return r.mergedHolder(path)
	}
	n, rest := chain[len(chain)-(len(from)-shared)], path[shared:]
	for ; len(rest) > 1; rest = rest[1:] {
		next := r.index.Member(n, rest[0])
		if next == nil || next.KeySpan == key {
			break
		}
		// OpenClaw no longer saves changes to an included section once a key stands beside its $include.
		if n = next.Value; n.Kind() != syntax.Object || len(n.Members()) == 1 && n.Member("$include") != nil {
			return r.mergedHolder(path)
		}
	}
	return n, rest
}

// mergedHolder returns the deepest object on the way to path, in any file, that outlasts the refused key, and the keys that remain.
func (r *rewrite) mergedHolder(path []string) (*syntax.Node, []string) {
	n, depth := r.config.Root, 0
	for ; depth < len(path)-1; depth++ {
		next := r.child(n, path[depth])
		if next.Kind() < syntax.Array || slices.Equal(path[:depth+1], r.fault.Path) {
			break
		}
		n = next
	}
	return n, path[depth:]
}

// keepsIncludes reports whether each $include in a member leads to the same file once the member has moved to path.
func (r *rewrite) keepsIncludes(member *syntax.Member, path []string) bool {
	into, _ := r.holder(path)
	home := member.KeySpan.File
	return filepath.Dir(into.File.Path) == filepath.Dir(home.Path) || isAllIn(member.Value, home)
}

// isAllIn reports whether all of a value is written in f.
func isAllIn(n *syntax.Node, f *syntax.File) bool {
	return slices.Equal(withFilesOf(n, nil), []*syntax.File{f})
}

// withFilesOf adds to files those in which a value is written.
func withFilesOf(n *syntax.Node, files []*syntax.File) []*syntax.File {
	if !slices.Contains(files, n.File) {
		files = append(files, n.File)
	}
	for _, item := range n.Items() {
		files = withFilesOf(item, files)
	}
	for _, m := range n.Members() {
		files = withFilesOf(m.Value, files)
	}
	return files
}

// noteCrossing notes whether writing a part of member into a file takes text there from another, and whether it may.
func (r *rewrite) noteCrossing(member *syntax.Member, p part, into *syntax.File) {
	sources := []*syntax.File{member.KeySpan.File} // its comments go along
	if p.from != nil {
		sources = append(sources, p.from.KeySpan.File)
		if p.text != "" || p.items != nil { // it is copied, and not moved as it is written, $include and all
			sources = withFilesOf(p.from.Value, sources)
		}
		if p.from != r.fault.Member && !r.config.IsSole(p.from) {
			r.obstacle = isSpreadOut
		}
	}
	for _, source := range sources {
		if source == into {
			continue
		}
		r.crossesInto = into
		if edit.HasMoreReaders(into.Path, source.Path) {
			r.obstacle = "more people can read " + safetext.Escape(into.Name) + " than " + safetext.Escape(source.Name)
		}
	}
}
