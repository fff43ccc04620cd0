package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Three migrations make the items of a list from something else, which no row can describe: OpenClaw's consolidateMediaCapabilityConfig,
// migrateRetiredQmdExternalPaths and applyLegacyAudioTranscriptionModel.

var (
	mediaModels = []string{"tools", "media", "models"}
	transcriber = []string{"audio", "transcription"}
)

const extraPaths = "extraPaths"

// isReshaped reports whether a setting joins a list, so that what the list holds already is no obstacle.
func isReshaped(s Setting) bool {
	joinsModels := isAbove(mediaModels, s.target) && !isAbove(mediaModels, s.Path)
	joinsPaths := slices.Contains(s.target, extraPaths) && !slices.Contains(s.Path, extraPaths)
	return isAbove(transcriber, s.Path) || joinsModels || joinsPaths
}

// reshape returns the edits for a member that is one of the three.
func (r *rewrite) reshape(path []string, member *syntax.Member) ([]edit.Edit, bool) {
	first := slices.IndexFunc(r.fault.Settings, func(s Setting) bool { return isAbove(path, s.Path) && goesSomewhere(s) })
	target := r.fault.Settings[first].target
	list := slices.Index(target, extraPaths)
	switch isList := member.Value.Kind() == syntax.Array; {
	case slices.Equal(path, transcriber):
		return r.move(member, r.transcriberParts(member)), true
	case isList && isAbove(mediaModels, target) && member.Key == "models":
		return r.move(member, r.mediaParts(member, path[len(path)-2])), true
	case isList && list >= 0 && member.Key != extraPaths:
		if edits, isDue := r.moveOldPaths(target[:list+1]); isDue {
			return edits, true
		}
		return r.move(member, r.searchPathParts(member, target[:list+1])), true
	}
	return nil, false
}

// joining returns the part that adds items to the list at path, or makes that list as the text whole.
func (r *rewrite) joining(path []string, from *syntax.Member, items []string, whole string) part {
	if r.at(path) != nil {
		return part{path: path, from: from, items: items}
	}
	return part{path: path, from: from, text: whole}
}

// mediaParts moves the models of one kind of media to the shared list, each marked with that kind.
func (r *rewrite) mediaParts(member *syntax.Member, kind string) []part {
	mark := `["` + kind + `"]`
	var items []string
	var marks []edit.Edit
	for _, model := range member.Value.Items() {
		own := model.Get("capabilities")
		var edits []edit.Edit
		switch {
		case model.Kind() != syntax.Object || !isAllIn(model, member.Value.File):
			r.obstacle = isOutOfShape
			return nil
		case own == nil:
			edits = edit.Insert(model.Span, edit.Entry{Key: "capabilities", Value: mark})
		case slices.ContainsFunc(own.Items(), func(item *syntax.Node) bool { return item.AsString() == kind }):
			edits = []edit.Edit{edit.Replace(own.Span, mark)}
		default:
			r.obstacle = "a model that was never used for this kind of media would be for another"
		}
		items, marks = append(items, edit.Within(model.Span, edits)), append(marks, edits...)
	}
	p := r.joining(mediaModels, member, items, edit.Within(member.Value.Span, marks))
	p.atFront = true // they were tried before the shared ones
	return []part{p}
}

// searchPathParts turns { path, name, pattern } into a bare path, or { path, pattern }.
func (r *rewrite) searchPathParts(member *syntax.Member, to []string) []part {
	if !isAllIn(member.Value, member.Value.File) {
		r.obstacle = isSpreadOut
		return nil
	}
	items := []string{}
	var edits []edit.Edit
	listed := map[[2]string]bool{}
	for _, item := range r.at(to).Items() {
		listed[searchPath(item)] = true
	}
	for _, item := range member.Value.Items() {
		text := item.Text()
		switch path, pattern := item.Get("path"), item.Get("pattern"); {
		case path == nil:
		case pattern == nil:
			text = path.Text()
		default:
			text = edit.Object(member.KeySpan, edit.Entry{Key: "path", Value: path.Text()}, edit.Entry{Key: "pattern", Value: pattern.Text()})
		}
		if edits = append(edits, edit.Replace(item.Span, text)); !listed[searchPath(item)] {
			items = append(items, text)
		}
	}
	return []part{r.joining(to, member, items, edit.Within(member.Value.Span, edits))}
}

// searchPath returns the path and the pattern of an item in either form.
func searchPath(item *syntax.Node) [2]string {
	return [2]string{item.AsString() + item.Get("path").AsString(), item.Get("pattern").AsString()}
}

// moveOldPaths returns the edits that move memorySearch.extraPaths to the list at to, if that is still due.
// It goes first: once other paths have made that list, the old one would be dropped in its favour.
func (r *rewrite) moveOldPaths(to []string) (edits []edit.Edit, isDue bool) {
	owner := to[:len(to)-len([]string{"memory", "search", extraPaths})]
	if len(owner) == 0 {
		owner = []string{"agents", "defaults"}
	}
	old := r.at(below(owner, "memorySearch")).Member(extraPaths)
	if old == nil || r.at(to) != nil {
		return nil, false
	}
	first := rewrite{Migration: r.Migration}
	first.fault.Path, first.fault.Member = below(owner, "memorySearch", extraPaths), old
	edits = first.moveWhole(to, []part{{path: to, from: old}})
	r.obstacle, r.crossesInto = cmp.Or(r.obstacle, first.obstacle), first.crossesInto
	return edits, true
}

// transcriberParts turns a command line into a model for audio, unless there is one.
func (r *rewrite) transcriberParts(member *syntax.Member) []part {
	audio := []string{"tools", "media", "audio"}
	hearsAudio := func(model *syntax.Node) bool {
		own := model.Get("capabilities")
		return own == nil || slices.ContainsFunc(own.Items(), func(item *syntax.Node) bool { return item.AsString() == "audio" })
	}
	words := member.Value.Get("command").Items()
	if slices.ContainsFunc(words, func(word *syntax.Node) bool { return word.Kind() != syntax.String }) {
		r.obstacle = isOutOfShape
		return nil
	}
	if len(words) == 0 || slices.ContainsFunc(slices.Concat(r.at(mediaModels).Items(), r.at(below(audio, "models")).Items()), hearsAudio) {
		r.isUnsafe = true
		return nil
	}
	entries := []edit.Entry{{Key: "type", Value: `"cli"`}, {Key: "command", Value: words[0].Text()}}
	var args []string
	for _, word := range words[1:] {
		args = append(args, strings.ReplaceAll(word.Text(), "{input}", "{{AttachmentPath}}"))
	}
	if args != nil {
		entries = append(entries, edit.Entry{Key: "args", Value: "[" + strings.Join(args, ", ") + "]"})
	}
	if timeout := member.Value.Get("timeoutSeconds"); timeout != nil {
		entries = append(entries, edit.Entry{Key: "timeoutSeconds", Value: timeout.Text()})
	}
	model := edit.Object(member.KeySpan, append(entries, edit.Entry{Key: "capabilities", Value: `["audio"]`})...)
	parts := []part{r.joining(mediaModels, member, []string{model}, "["+model+"]")}

	command := words[0].Text()
	preferred := part{path: below(audio, "preferredModel"), text: command[:1] + "cli:" + command[1:]}
	for _, p := range []part{{path: below(audio, "enabled"), text: "true"}, preferred} {
		if present := r.at(p.path); present == nil {
			parts = append(parts, p)
		} else if present.Text() != p.text {
			r.isUnsafe = true // OpenClaw would replace it
		}
	}
	return parts
}
