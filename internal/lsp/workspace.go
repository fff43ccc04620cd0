package lsp

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// workspace is the editor's open documents, and what the last check made of them.
type workspace struct {
	options   Options
	unit      encoding
	documents []*document // the last to change comes last
	reviews   []*review
	views     map[*syntax.File]view
}

type document struct {
	uri     string
	path    string // empty for a buffer that is no file
	version int32
	*lines

	real    string    // path, with its links followed
	reviews []*review // of the configs that it is, or is a part of
	// first is the first of those that could be checked, and root leads to the document's place in it.
	// That outlasts a syntax error which hides the $include.
	first *review
	root  []string
}

func (d *document) addReview(r *review) {
	d.reviews = append(d.reviews, r)
	if d.first != nil || r.err != nil {
		return
	}
	d.first = r
	if i := slices.IndexFunc(r.Config.Files, func(f *syntax.File) bool { return config.Identity(f) == d.real }); i >= 0 {
		d.root = r.Config.Files[i].IncludedAt
	}
}

func (d *document) file() *syntax.File {
	return &syntax.File{Name: cmp.Or(d.path, "this buffer"), Path: d.path, Text: d.text}
}

// origin is where a config starts: a path, or else a buffer that has none.
type origin struct {
	path   string
	buffer *document
}

func (o origin) check(loader config.Loader, how check.Options) (check.Result, error) {
	if o.buffer == nil {
		return check.File(loader, o.path, how)
	}
	c, err := loader.Load(o.buffer.file())
	switch {
	case err != nil:
		return check.Result{}, err
	case len(c.Files) > 1 || len(c.IncludeFaults) > 0:
		return check.Result{}, errNoDirectory
	}
	return check.Config(c, how)
}

// errNoDirectory is no fault of the config: the buffer is unsaved, say, or an old version under a git: URI.
var errNoDirectory = errors.New("this buffer is not a file on the disk, so its $include cannot be followed")

// review is the check of one config.
type review struct {
	origin
	check.Result
	// err says that the config could not be checked.
	err error
	// lastTarget is the target from when the config last loaded, as an error hides its stamp.
	lastTarget *release.Target
}

// view is a file as the editor has it, or would if it were opened.
type view struct {
	uri string
	*lines
}

func (w *workspace) document(p documentParams) (*document, error) {
	for _, d := range w.documents {
		if d.uri == p.TextDocument.URI {
			return d, nil
		}
	}
	return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "textDocument.uri names no open document")
}

// cursor returns the document and the offset that a request is about.
func (w *workspace) cursor(p documentParams) (*document, int, error) {
	d, err := w.document(p)
	if err != nil {
		return nil, 0, err
	}
	if p.Position == nil {
		return nil, 0, missing("position")
	}
	return d, d.offset(*p.Position), nil
}

func (w *workspace) open(p documentParams) error {
	address, err := uri.ParseStrict(p.TextDocument.URI)
	if err != nil {
		return jsonrpc2.NewError(jsonrpc2.InvalidParams, "textDocument.uri is not a URI")
	}
	if p.TextDocument.Text == nil {
		return missing("textDocument.text")
	}
	d := &document{uri: p.TextDocument.URI, version: p.TextDocument.Version, lines: newLines(*p.TextDocument.Text, 0, w.unit)}
	if address.IsFile() {
		d.path = address.FsPath()
	}
	w.forget(d.uri)
	w.documents = append(w.documents, d)
	return nil
}

// change applies all of the changes or none.
func (w *workspace) change(p documentParams) error {
	d, err := w.document(p)
	if err != nil {
		return err
	}
	changed := d.lines
	for _, change := range p.ContentChanges {
		if change.Text == nil {
			return missing("contentChanges.text")
		}
		start, end := 0, len(changed.text)
		if change.Range != nil {
			start, end, err = changed.offsets(*change.Range)
		}
		if err != nil {
			return err
		}
		changed = newLines(changed.text[:start]+*change.Text+changed.text[end:], 0, w.unit)
	}
	d.lines, d.version = changed, p.TextDocument.Version
	w.forget(d.uri)
	w.documents = append(w.documents, d)
	return nil
}

func (w *workspace) close(p documentParams) error {
	w.forget(p.TextDocument.URI)
	return nil
}

func (w *workspace) forget(address string) {
	w.documents = slices.DeleteFunc(w.documents, func(d *document) bool { return d.uri == address })
}

// recheck checks every config that has an open document. It keeps nothing
// from the disk, so it sees what other programs have changed.
func (w *workspace) recheck() {
	unsaved := map[string]string{}
	for _, d := range w.documents {
		if d.path != "" {
			d.real = config.Real(d.path)
			unsaved[d.real] = d.text
		}
	}
	loader := config.Loader{Env: w.options.Environment()}.WithTexts(unsaved)
	known := w.options.Config
	if known == "" {
		known, _ = loader.Env.Discover()
	}
	known, _ = filepath.Abs(known)
	includers := &check.Includers{Loader: loader, Also: []string{known}}
	for _, r := range w.reviews {
		if r.path != "" {
			includers.Also = append(includers.Also, r.path)
		}
	}

	before := w.reviews
	w.reviews, w.views = nil, map[*syntax.File]view{}
	for _, d := range w.documents {
		origins := originsOf(d, known, includers)
		d.reviews, d.first = nil, nil
		for _, o := range origins {
			if find(w.reviews, o) == nil {
				w.reviews = append(w.reviews, w.review(loader, o, find(before, o)))
			}
			d.addReview(find(w.reviews, o))
		}
	}
}

func find(reviews []*review, o origin) *review {
	if i := slices.IndexFunc(reviews, func(r *review) bool { return r.origin == o }); i >= 0 {
		return reviews[i]
	}
	return nil
}

// originsOf returns the configs that d is, or is a part of. For any other JSON file there are none.
func originsOf(d *document, known string, includers *check.Includers) []origin {
	own := origin{path: d.path}
	switch {
	case d.path == "":
		own.buffer = d
	case d.real == config.Real(known):
		return []origin{{path: known}}
	case check.IsNamedAsConfig(d.path):
		return []origin{own}
	default:
		if parents := parentsOf(d, includers); len(parents) > 0 {
			return parents
		}
	}
	if find(d.reviews, own) != nil || check.LooksLikeConfig(d.file()) {
		return []origin{own}
	}
	return nil
}

func parentsOf(d *document, includers *check.Includers) (parents []origin) {
	for _, path := range includers.Of(d.path) {
		parents = append(parents, origin{path: path})
	}
	// A syntax error hides a config's includes, and most likely only for a moment.
	for _, r := range d.reviews {
		if r.path == d.path || slices.Contains(parents, r.origin) {
			continue
		}
		if c, err := includers.Loader.LoadFile(r.path); err == nil && len(c.SyntaxErrors) > 0 {
			parents = append(parents, r.origin)
		}
	}
	return parents
}

func (w *workspace) review(loader config.Loader, o origin, before *review) *review {
	r := &review{origin: o}
	r.Result, r.err = o.check(loader, w.options.Check)
	if r.err == nil && r.Config.Root != nil {
		r.lastTarget = new(r.Target)
	} else if before != nil {
		r.lastTarget = before.lastTarget
	}
	return r
}

// view returns how the editor sees a file of r.
func (w *workspace) view(r *review, f *syntax.File) view {
	if _, known := w.views[f]; !known {
		w.views[f] = w.newView(r, f)
	}
	return w.views[f]
}

func (w *workspace) newView(r *review, f *syntax.File) view {
	if f.Path == "" {
		return view{r.buffer.uri, r.buffer.lines}
	}
	identity := config.Identity(f)
	for _, d := range slices.Backward(w.documents) {
		if d.real == identity && d.text == f.Text {
			return view{d.uri, d.lines}
		}
	}
	path, _ := filepath.Abs(f.Path)
	// An editor drops a byte order mark as it opens a file.
	first := len(f.Text) - len(strings.TrimPrefix(f.Text, "\ufeff"))
	return view{uri.File(path).String(), newLines(f.Text, first, w.unit)}
}
