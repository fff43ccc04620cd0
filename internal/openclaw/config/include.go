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

type includes struct {
	opened       map[string]*syntax.File // by absolute path; nil Root if it does not parse
	expanded     map[*syntax.File]expansion
	tried        map[string]bool
	faulted      map[syntax.Span]bool
	files, bytes int
	parseBytes   int
	onlyCounted  bool
	deepest      int            // the longest chain so far
	order        []*syntax.File // each file as its expansion ends
}

// expansion is what including a file gives and costs. A file is expanded once,
// so a bomb meets the limits before it has done any work.
type expansion struct {
	root                 *syntax.Node
	files, bytes, height int
	below                []*syntax.File
}

func (x *expander) fault(at syntax.Span, message, help string) {
	if !x.faulted[at] {
		x.faulted[at] = true
		x.config.IncludeFaults = append(x.config.IncludeFaults, IncludeFault{at, append(slices.Clone(x.path), includeKey), message, help})
	}
}

// included returns what the $include of object stands for; after a fault, an empty object.
func (x *expander) included(object, paths *syntax.Node) *syntax.Node {
	if x.opened == nil {
		x.opened, x.expanded, x.faulted = map[string]*syntax.File{}, map[*syntax.File]expansion{}, map[syntax.Span]bool{}
		x.tried = map[string]bool{}
	}
	empty := syntax.NewObject(object.Span, nil)
	if paths.Kind() != syntax.Array {
		return cmp.Or(x.includeOne(paths), empty)
	}
	layers := []*syntax.Node{empty}
	for _, path := range paths.Items() {
		layers = append(layers, cmp.Or(x.includeOne(path), empty))
	}
	return x.merge(layers)
}

func (x *expander) includeOne(path *syntax.Node) *syntax.Node {
	x.charge(1, 0)
	if x.err != nil {
		return nil
	}
	if path.Kind() != syntax.String {
		x.fault(path.Span, "$include takes a path or an array of paths, not "+path.Kind().String(),
			`write the path in quotes, as in "./retry.json5"`)
		return nil
	}
	f := x.open(path)
	if f == nil || f.Root == nil {
		return nil
	}
	if slices.ContainsFunc(x.chain, func(reading *syntax.File) bool { return reading == f || absolute(reading.Path) == absolute(f.Path) }) {
		x.fault(path.Span, safetext.Escape(f.Name)+" ends up including itself", "remove one $include of the cycle")
		return nil
	}
	if len(x.chain) > maxIncludeDepth {
		x.fault(path.Span, fmt.Sprintf("includes nest more than %d levels deep", maxIncludeDepth),
			"include this file from one nearer the main config")
		return nil
	}

	if x.config.uses[f] == 0 {
		f.IncludedAt = slices.Clone(x.path)
	}
	x.config.uses[f]++
	x.charge(0, len(f.Text))
	if done, ok := x.expanded[f]; ok && len(x.chain)+done.height <= maxIncludeDepth+1 {
		x.deepest = max(x.deepest, len(x.chain)+done.height)
		x.charge(done.files, done.bytes)
		if x.err != nil {
			return nil
		}
		for _, below := range done.below {
			x.config.uses[below]++
		}
		x.order = append(append(x.order, done.below...), f)
		return done.root
	}
	before, known := x.includes, len(x.order)
	x.chain = append(x.chain, f)
	x.deepest = len(x.chain)
	root := x.expand(f.Root)
	x.chain = x.chain[:len(x.chain)-1]
	x.expanded[f] = expansion{root, x.files - before.files, x.bytes - before.bytes, x.deepest - len(x.chain), x.order[known:]}
	x.deepest, x.order = max(x.deepest, before.deepest), append(x.order, f)
	return root
}

func (x *expander) isOnlyCounting() bool { return x.bytes > x.parseBytes }

func (x *expander) charge(files, bytes int) {
	x.files, x.bytes = x.files+files, x.bytes+bytes
	switch name := x.config.Name(); {
	case x.err != nil:
	case x.files > maxIncludedFiles:
		x.err = fmt.Errorf("%s includes more than the limit of 10,000 files", name)
	case x.bytes > maxIncludedBytes:
		x.err = fmt.Errorf("%s includes more than the limit of 64 MiB", name)
	}
}

// open finds, reads and parses an included file, or reports why OpenClaw would not.
func (x *expander) open(path *syntax.Node) *syntax.File {
	written := path.AsString()
	name := filepath.Clean(written)
	if !filepath.IsAbs(written) {
		name = filepath.Join(filepath.Dir(path.File.Path), written)
	}
	if f := x.opened[absolute(name)]; f != nil {
		return f
	}
	if !x.tried[absolute(name)] {
		x.tried[absolute(name)] = true
		x.config.Tried = append(x.config.Tried, absolute(name))
	}
	f, help, err := x.read(name)
	if err != nil {
		if strings.ContainsAny(written, "~*$") {
			help = "an include path is taken literally: ~, globs and ${VARIABLES} are not expanded"
		}
		x.fault(path.Span, fmt.Sprintf("cannot include %s: %v", safetext.Quoted(written), err), help)
		return nil
	}
	f = x.parse(f)
	x.opened[absolute(name)] = f
	x.config.Files = append(x.config.Files, f)
	return f
}

func (x *expander) parse(f *syntax.File) *syntax.File {
	if x.isOnlyCounting() && !strings.Contains(f.Text, includeKey) {
		f.Root, x.onlyCounted = syntax.NewObject(syntax.Span{File: f}, nil), true
		return f
	}
	parsed, fault, err := Parse(f)
	x.err = cmp.Or(x.err, err)
	if fault != nil {
		x.config.SyntaxErrors = append(x.config.SyntaxErrors, fault)
	}
	return parsed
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
	info, err := x.Stat(name)
	switch {
	case err != nil:
		return nil, relative, cause(err)
	case !x.confined(name, x.Real):
		return nil, confine, errors.New("it is a link to a file outside the main config's directory")
	case !info.Regular:
		return nil, "name a JSON5 file", errors.New("it is not a regular file")
	case info.HardLinked:
		return nil, "replace it with a copy", errors.New("it has more than one hard link")
	case info.Size > maxIncludeFileBytes:
		return nil, "split it up", errors.New("it is larger than OpenClaw's limit of 2 MiB")
	}
	f, err = x.ReadFile(name)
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
	return within(filepath.Dir(x.chain[0].Path)) || slices.ContainsFunc(x.Env.includeRoots(), within)
}

// Identity is the same for two names of one file. It is "" for standard input.
func (c *Config) Identity(f *syntax.File) string {
	if f.Path == "" {
		return ""
	}
	return c.loader.Real(f.Path)
}
