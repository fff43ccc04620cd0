package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// addition is the members that moves put at the end of an object. Those of many moves are written at once, so that they take one round.
type addition struct {
	object  syntax.Span
	layout  layout
	members []Entry
}

// edits returns those of the addition alone, marked so that [Plan] can join them to others.
func (a *addition) edits() []Edit {
	edits := append(a.layout.insert(a.object, a.members), hold(a.object))
	for i := range edits {
		edits[i].addition = a
	}
	return edits
}

// round is the edits that can be made together.
type round struct {
	claimed   map[*syntax.File][]bool
	edits     []Edit
	additions map[syntax.Span]*addition
	added     map[newKey]bool
}

type newKey struct {
	object syntax.Span
	key    string
}

// bytesOf returns the marks of the bytes that e claims. An insertion claims the byte after it, so that two cannot land on one spot.
func (r *round) bytesOf(e Edit) []bool {
	if r.claimed[e.Span.File] == nil {
		r.claimed[e.Span.File] = make([]bool, len(e.Span.File.Text)+1)
	}
	return r.claimed[e.Span.File][e.Span.Start:max(e.Span.End, e.Span.Start+1)]
}

func (r *round) clashesWith(e Edit) bool {
	if e.addition == nil || r.additions[e.addition.object] == nil {
		return slices.Contains(r.bytesOf(e), true)
	}
	return slices.ContainsFunc(e.addition.members, func(m Entry) bool { return r.added[newKey{e.addition.object, m.Key}] })
}

func (r *round) add(e Edit) {
	for marks, i := r.bytesOf(e), 0; i < len(marks); i++ {
		marks[i] = true
	}
	if e.addition == nil {
		r.edits = append(r.edits, e)
		return
	}
	all := r.additions[e.addition.object]
	if all == nil {
		all = &addition{object: e.addition.object, layout: e.addition.layout}
		r.additions[e.addition.object] = all
	}
	for _, m := range e.addition.members {
		if key := (newKey{all.object, m.Key}); !r.added[key] {
			r.added[key], all.members = true, append(all.members, m)
		}
	}
}

// Plan takes the edits of each group, or none of them if one touches an edit of an earlier group.
// It returns each file's edits, in order and with no overlap, and how many groups were taken.
func Plan(groups ...[]Edit) (byFile map[*syntax.File][]Edit, made int) {
	r := round{claimed: map[*syntax.File][]bool{}, additions: map[syntax.Span]*addition{}, added: map[newKey]bool{}}
	for _, group := range groups {
		if slices.ContainsFunc(group, r.clashesWith) {
			continue
		}
		made++
		for _, e := range group {
			r.add(e)
		}
	}
	for _, all := range r.additions {
		r.edits = append(r.edits, all.layout.insert(all.object, all.members)...)
	}
	byFile = map[*syntax.File][]Edit{}
	for _, e := range r.edits {
		byFile[e.Span.File] = append(byFile[e.Span.File], e)
	}
	for _, edits := range byFile {
		slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End) })
		for i := 1; i < len(edits); i++ {
			span := &edits[i].Span
			span.Start = max(span.Start, edits[i-1].Span.End)
			span.End = max(span.End, span.Start)
		}
	}
	return byFile, made
}

// Changes makes the edits that [Plan] takes. It returns a change for each file, and how many groups were made.
func Changes(groups ...[]Edit) (changes []Change, made int) {
	byFile, made := Plan(groups...)
	for f, edits := range byFile {
		changes = append(changes, Change{File: f, Text: Within(syntax.Span{File: f, End: len(f.Text)}, edits)})
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.File.Path, b.File.Path) })
	return changes, made
}

// Within returns the text of span once edits, which lie in it in order, are made.
func Within(span syntax.Span, edits []Edit) string {
	var out strings.Builder
	done := span.Start
	for _, e := range edits {
		out.WriteString(span.File.Text[done:e.Span.Start] + e.Text)
		done = e.Span.End
	}
	return out.String() + span.File.Text[done:span.End]
}
