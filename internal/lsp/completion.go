package lsp

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// complete offers the keys or the values that the target release takes at the cursor.
func (s *server) complete(p documentParams) ([]completionItem, error) {
	d, cursor, err := s.cursor(p)
	if err != nil {
		return nil, err
	}
	items := []completionItem{}
	typed, found := wordAt(d.text, cursor)
	if d.first == nil || !found {
		return items, nil
	}
	path, table := slices.Concat(d.root, typed.path), s.table(d.first)
	var offers []completionItem
	if typed.isKey {
		offers = keyOffers(table, path, typed, surroundings(d, typed, cursor))
	} else {
		offers = valueOffers(table.At(path...), typed)
	}
	for _, item := range offers {
		// Editors match what was typed from the start of the range, its quote too.
		item.FilterText, item.TextEdit.Range = typed.quote()+item.Label, d.between(typed.start, typed.end)
		if !slices.ContainsFunc(items, func(other completionItem) bool { return other.Label == item.Label }) {
			items = append(items, item)
		}
	}
	return items, nil
}

func (w *workspace) table(r *review) *keys.Table {
	return lint.TableFor(r.target(), w.options.Check.Options)
}

// target is the release to complete for, even while an error hides the stamp from the loader.
func (r *review) target() release.Target {
	if r.Config.Root != nil || r.Target.Source == release.FromFlag {
		return r.Target
	}
	for w := range words(r.Config.Files[0].Text, noCursor) {
		if !w.isKey && slices.Equal(w.path, config.StampPath) {
			if target, err := release.Parse(w.text(), release.FromConfig); err == nil {
				return target
			}
		}
	}
	if r.lastTarget != nil {
		return *r.lastTarget
	}
	return r.Target
}

// describe says what a path takes, or "" if it is refused.
func describe(table *keys.Table, path []string) string {
	var kinds []string
	for _, shape := range table.At(path...) {
		if !slices.Contains(kinds, shape.String()) {
			kinds = append(kinds, shape.String())
		}
	}
	return strings.Join(kinds, ", or ")
}

// neighbours is what the other keys of a document say about the one being typed.
type neighbours struct {
	taken map[string]bool // in its object
	model string          // a key whose quotes to copy
}

func surroundings(d *document, typed word, cursor int) neighbours {
	n := neighbours{taken: map[string]bool{}}
	for w := range words(d.text, cursor) {
		if !w.isKey || w.isAtCursor {
			continue
		}
		if w.holder == typed.holder {
			n.taken[w.text()] = true
		}
		// A key that must have quotes says nothing of the author's habit.
		if syntax.IsPlainKey(w.text()) && (n.model == "" || w.start < cursor) {
			n.model = w.raw
		}
	}
	switch {
	case typed.quote() != "":
		n.model = typed.raw
	case n.model != "":
	case filepath.Ext(d.path) == ".json":
		n.model = `"key"`
	default:
		n.model = "key"
	}
	return n
}

func keyOffers(table *keys.Table, path []string, typed word, n neighbours) (offers []completionItem) {
	var names []string
	for _, shape := range table.At(path...) {
		if shape.Kind() == keys.Object {
			names = append(names, shape.Names()...)
		}
	}
	model := syntax.Span{File: &syntax.File{Text: n.model}, End: len(n.model)}
	for _, name := range names {
		if n.taken[name] {
			continue
		}
		item := completionItem{Label: name, Kind: propertyItem, Detail: describe(table, append(slices.Clip(path), name))}
		item.TextEdit.NewText = edit.QuoteLike(model, name)
		if !typed.hasColon {
			item.TextEdit.NewText += ": "
		}
		offers = append(offers, item)
	}
	return offers
}

func valueOffers(shapes []keys.Shape, typed word) (offers []completionItem) {
	var values []keys.Value
	for _, shape := range shapes {
		switch shape.Kind() {
		case keys.Enum:
			values = append(values, shape.Choices()...)
		case keys.Boolean:
			values = append(values, true, false)
		default:
		}
	}
	for _, value := range values {
		written, _ := json.Marshal(value) // a choice is a scalar
		label, isString := value.(string)
		switch {
		case !isString && typed.quote() != "":
			continue
		case !isString:
			label = string(written)
		case typed.quote() == "'" && !strings.Contains(label, "'"):
			written[0], written[len(written)-1] = '\'', '\''
		}
		offers = append(offers, completionItem{Label: label, Kind: enumItem, TextEdit: textEdit{NewText: string(written)}})
	}
	return offers
}
