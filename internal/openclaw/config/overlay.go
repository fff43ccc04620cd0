package config

// Source holds unsaved texts by real path.
type Source = map[string]string

// Disk is the source that has none.
type Disk = Source

// Overlay is [Loader.WithTexts] for a source.
func Overlay(base Source, texts map[string]string) Source {
	return Loader{Source: base}.WithTexts(texts).Source
}

// Real is the function [Real].
func (Loader) Real(path string) string { return Real(path) }
