package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// OpenClaw's limits, which are faults in the config.
const (
	maxIncludeDepth     = 10
	maxIncludeFileBytes = 2 << 20
	maxIncludePath      = 4095
)

// Our own limits, which count a file each time that it is included.
const (
	maxIncludedFiles = 10_000
	maxIncludedBytes = 64 << 20
)

// Past this, nothing is merged at first, and a file that includes no other is
// only counted, so that a refusal does not wait for work on 64 MiB.
const bytesBeforeCounting = 1 << 20

// IncludeFault is an $include that OpenClaw refuses.
type IncludeFault struct {
	Span          syntax.Span
	Path          []string
	Message, Help string
}

func (x *expander) fault(at syntax.Span, message, help string) {
	if !x.faulted[at] {
		x.faulted[at] = true
		x.IncludeFaults = append(x.IncludeFaults, IncludeFault{at, append(slices.Clone(x.path), includeKey), message, help})
	}
}

// included returns what the $include of object stands for; after a fault, an empty object.
func (x *expander) included(object, value *syntax.Node) *syntax.Node {
	empty := syntax.NewObject(object.Span, nil)
	layers, paths := []*syntax.Node{empty}, value.Items()
	if value.Kind() != syntax.Array {
		layers, paths = nil, []*syntax.Node{value}
	}
	x.includes[value.File] = append(x.includes[value.File], paths...)
	for _, path := range paths {
		layers = append(layers, cmp.Or(x.includeOne(path), empty))
	}
	return x.merge(layers)
}

// includeOne returns the expanded value of the file that path names, or nil.
func (x *expander) includeOne(path *syntax.Node) *syntax.Node {
	if x.files++; x.files > maxIncludedFiles && x.err == nil {
		x.err = fmt.Errorf("%s includes more than the limit of 10,000 files", x.Name())
	}
	f := x.open(path)
	switch {
	case f == nil || f.Root == nil:
		return nil
	case slices.Contains(x.chain, f):
		x.fault(path.Span, safetext.Escape(f.Name)+" ends up including itself", "remove one $include of the cycle")
		return nil
	case len(x.chain) > maxIncludeDepth:
		x.fault(path.Span, fmt.Sprintf("includes nest more than %d levels deep", maxIncludeDepth),
			"include this file from one nearer the main config")
		return nil
	}
	x.uses[f]++
	if x.bytes += len(f.Text); x.bytes > maxIncludedBytes {
		x.err = fmt.Errorf("%s includes more than the limit of 64 MiB", x.Name())
	}
	x.chain = append(x.chain, f)
	for _, inner := range x.includes[f] {
		x.includeOne(inner)
	}
	if x.expanded[f] == nil {
		x.expanded[f] = x.expand(f.Root)
	}
	x.chain = x.chain[:len(x.chain)-1]
	return x.expanded[f]
}

func (x *expander) isOnlyCounting() bool { return x.bytes > x.mergedBytes }

// open finds, reads and parses an included file, or reports why OpenClaw would not.
func (x *expander) open(path *syntax.Node) *syntax.File {
	if x.err != nil {
		return nil
	}
	if path.Kind() != syntax.String {
		x.fault(path.Span, "$include takes a path or an array of paths, not "+path.Kind().String(),
			`write the path in quotes, as in "./retry.json5"`)
		return nil
	}
	written := path.AsString()
	name := filepath.Clean(written)
	if !filepath.IsAbs(written) {
		name = filepath.Join(filepath.Dir(path.File.Path), written)
	}
	place := absolute(name)
	if f, tried := x.opened[place]; f != nil {
		return f
	} else if !tried {
		x.opened[place], x.Tried = nil, append(x.Tried, place)
	}
	f, help, err := x.read(name)
	if err != nil {
		if strings.ContainsAny(written, "~*$") {
			help = "an include path is taken literally: ~, globs and ${VARIABLES} are not expanded"
		}
		x.fault(path.Span, fmt.Sprintf("cannot include %s: %v", safetext.Quoted(written), err), help)
		return nil
	}
	var fault *syntax.Error
	if x.isOnlyCounting() && !strings.Contains(f.Text, includeKey) {
		f.Root = syntax.NewObject(syntax.Span{File: f}, nil)
	} else if f, fault, x.err = Parse(f); fault != nil {
		x.SyntaxErrors = append(x.SyntaxErrors, fault)
	}
	f.IncludedAt, f.IncludedBy = slices.Clone(x.path), cmp.Or(path.File.IncludedBy, path.Span)
	x.opened[place], x.Files = f, append(x.Files, f)
	return f
}

func (x *expander) read(name string) (f *syntax.File, help string, err error) {
	const (
		confine  = "move it inside, or list its directory in OPENCLAW_INCLUDE_ROOTS"
		relative = "a path is relative to the file that includes it"
	)
	if len(name) > maxIncludePath {
		return nil, relative, errors.New("the path is too long")
	}
	if !x.confined(name, absolute) {
		return nil, confine, errors.New("it is outside the main config's directory")
	}
	info, err := x.loader.Stat(name)
	switch {
	case err != nil:
		return nil, relative, cause(err)
	case !x.confined(name, Real):
		return nil, confine, errors.New("it is a link to a file outside the main config's directory")
	case !info.Regular:
		return nil, "name a JSON5 file", errors.New("it is not a regular file")
	case info.HardLinked:
		return nil, "replace it with a copy", errors.New("it has more than one hard link")
	case info.Size > maxIncludeFileBytes:
		return nil, "split it up", errors.New("it is larger than OpenClaw's limit of 2 MiB")
	}
	f, err = x.loader.ReadFile(name)
	if err != nil {
		return nil, "check its permissions", cmp.Or(errors.Unwrap(err), err)
	}
	return f, "", nil
}

func (x *expander) confined(name string, canonical func(string) string) bool {
	within := func(root string) bool {
		relative, err := filepath.Rel(canonical(root), canonical(name))
		return err == nil && filepath.IsLocal(relative)
	}
	env := x.loader.Env
	isRoot := func(root string) bool {
		return strings.TrimSpace(root) != "" && within(env.ExpandHome(strings.TrimSpace(root)))
	}
	return within(filepath.Dir(x.chain[0].Path)) ||
		slices.ContainsFunc(filepath.SplitList(env.variable("OPENCLAW_INCLUDE_ROOTS").Value), isRoot)
}
