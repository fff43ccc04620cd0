package archive

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func merge(t *testing.T, a *Archive, lines string) []Change {
	t.Helper()
	changes, err := a.Merge(strings.NewReader(lines))
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func saved(t *testing.T, a *Archive) (path, text string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "area.jsonl")
	if err := a.Save(path); err != nil {
		t.Fatal(err)
	}
	bytes, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(bytes)
}

func TestARangeNeverCoversAReleaseAddedInsideIt(t *testing.T) {
	a := &Archive{}
	merge(t, a, `{"id":"a","script":"502","openclaw":"2026.5.12","want":1} {"id":"a","openclaw":"2026.5.2","want":1}`)
	path, text := saved(t, a)
	const want = `{"releases":["2026.5.2","2026.5.12"]}` + "\n" + `{"id":"a","script":"502","want":{"2026.5.2..2026.5.12":1}}` + "\n"
	if text != want {
		t.Errorf("got\n%swant\n%s", text, want)
	}
	a, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	merge(t, a, `{"id":"b","openclaw":"2026.5.7","want":2}`)
	if _, text = saved(t, a); !strings.Contains(text, `{"2026.5.2 2026.5.12":1}`) {
		t.Errorf("got\n%s", text)
	}
}

func TestMergeReportsChangedResultsAndRefusesChangedInputs(t *testing.T) {
	a := &Archive{}
	merge(t, a, `{"id":"a","script":"502","openclaw":"2026.5.2","want":{"x":1,"y":2}}`)
	if changes := merge(t, a, `{"id":"a","openclaw":"2026.5.2","want":{"y":2, "x":1}}`); len(changes) != 0 {
		t.Errorf("the same result gave %+v", changes)
	}
	if changes := merge(t, a, `{"id":"a","openclaw":"2026.5.2","want":{"x":3}}`); len(changes) != 1 {
		t.Errorf("another result gave %+v", changes)
	}
	if _, err := a.Merge(strings.NewReader(`{"id":"a","script":"503"}`)); err == nil {
		t.Error("an id was reused for another script")
	}
}
