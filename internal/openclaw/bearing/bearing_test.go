package bearing

import (
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// classed returns the full path of every key that has a class, and of every place.
func classed(t *testing.T) (paths, places []string) {
	t.Helper()
	var within []string
	for line := range strings.Lines(classes) {
		line, reason, _ := strings.Cut(line, " -- ")
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case words[0][0] == '[':
			within, places = words[1:], append(places, words[1:]...)
		case !slices.Contains([]string{"modelled", "none", "unmodelled"}, words[0]), words[0] == "unmodelled" && reason == "":
			t.Errorf("no class, or no reason: %s", line)
		default:
			for _, entry := range words[1:] {
				key, _, _ := strings.Cut(entry, "=")
				for _, place := range within {
					paths = append(paths, place+"."+key)
				}
			}
		}
	}
	return paths, places
}

func TestEveryKeyHasAClass(t *testing.T) {
	paths, places := classed(t)
	unclassed, roots := map[string]bool{}, []string{"agents", "models", "auth"}
	for _, id := range channel.All() {
		if id.IsChat() {
			roots = append(roots, "channels."+string(id))
		}
	}
	var walk func(path string, shape keys.Shape)
	walk = func(path string, shape keys.Shape) {
		isBelow := func(other string) bool { return strings.HasPrefix(other+".", path+".") }
		if slices.Contains(paths, path) {
			return
		}
		if !slices.ContainsFunc(paths, isBelow) && !slices.ContainsFunc(places, isBelow) {
			unclassed[path] = true
			return
		}
		for _, branch := range shape.Branches() {
			for key := range branch.Keys() {
				walk(path+"."+key.Name, key.Shape)
			}
			if branch.Kind() == keys.Array {
				walk(path+".*", branch.Items())
			} else if others, open := branch.Others(); open && others.Kind() != keys.Any {
				walk(path+".*", others)
			}
		}
	}
	for _, table := range keys.Recorded() {
		for _, root := range roots {
			for _, shape := range table.At(strings.Split(root, ".")...) {
				walk(root, shape)
			}
		}
	}
	for path := range unclassed {
		t.Errorf("%s has no class in classes.txt", path)
	}
}

func TestOnlyAnUnmodelledKeyInForceGivesAReason(t *testing.T) {
	for _, tc := range []struct {
		place        Place
		object, want string
	}{
		{Agent, `{model: "a/b", runtime: {type: "embedded"}}`, ""},
		{Agent, `{runtime: {type: "acp"}}`, "runtime.type is not simulated: this agent is another program"},
		{Model, `{streaming: true}`, ""},
		{Model, `{streaming: false}`, "streaming is not simulated"},
		{Provider, `{localService: {}}`, "localService is not simulated"},
		{Provider, `{proxy: "x"}`, ""},
		{"telegram", `{proxy: "x"}`, "proxy is not simulated"},
	} {
		f, _ := syntax.Parse(&syntax.File{Text: tc.object})
		if got := Unmodelled(tc.place, nil, f.Root); !strings.HasPrefix(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s %s: got %q, want %q", tc.place, tc.object, got, tc.want)
		}
	}
}
