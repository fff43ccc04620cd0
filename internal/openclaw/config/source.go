package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Loader loads configs from the disk.
type Loader struct {
	Env     Environment
	unsaved map[string]string // texts that are read in the place of files, by real path
}

// WithTexts returns a loader that reads as if each path held its text. The files need not exist.
func (l Loader) WithTexts(texts map[string]string) Loader {
	unsaved := map[string]string{}
	maps.Copy(unsaved, l.unsaved)
	for path, text := range texts {
		unsaved[Real(path)] = text
	}
	return Loader{l.Env, unsaved}
}

func (l Loader) unsavedText(path string) (text string, found bool) {
	if len(l.unsaved) > 0 { // following links takes many system calls
		text, found = l.unsaved[Real(path)]
	}
	return text, found
}

// FileInfo is what OpenClaw asks of a file before including it.
type FileInfo struct {
	Regular, HardLinked bool
	Size                int64
}

// Stat describes a file.
func (l Loader) Stat(path string) (FileInfo, error) {
	info, err := os.Stat(path)
	if text, found := l.unsavedText(path); found {
		return FileInfo{true, err == nil && edit.IsHardLinked(info), int64(len(text))}, nil
	}
	if err != nil {
		return FileInfo{}, err
	}
	return FileInfo{info.Mode().IsRegular(), edit.IsHardLinked(info), info.Size()}, nil
}

// ReadFile reads a file of up to 16 MiB from the disk.
func ReadFile(path string) (*syntax.File, error) { return Loader{}.ReadFile(path) }

// ReadFile reads a file of up to 16 MiB.
func (l Loader) ReadFile(path string) (*syntax.File, error) {
	if text, found := l.unsavedText(path); found {
		return limited(path, path, text)
	}
	stream, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer stream.Close()
	return read(path, path, stream)
}

// Read reads a stream of up to 16 MiB.
func Read(name string, stream io.Reader) (*syntax.File, error) { return read(name, "", stream) }

const maxFileBytes = 16 << 20

func read(name, path string, stream io.Reader) (*syntax.File, error) {
	const usualBytes = 8 << 10
	text := bytes.NewBuffer(make([]byte, 0, usualBytes))
	if _, err := text.ReadFrom(io.LimitReader(stream, maxFileBytes+1)); err != nil {
		return nil, unreadable(name, err)
	}
	return limited(name, path, text.String())
}

func limited(name, path, text string) (*syntax.File, error) {
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of 16 MiB", name)
	}
	return &syntax.File{Name: name, Path: path, Text: text}, nil
}

func unreadable(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, cause(err))
}

// cause drops the path from an error, for a message that has its own.
func cause(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

// Real returns the absolute path with every link followed, which is the same for two names of one file. The file need not exist.
func Real(path string) string {
	path = absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return abs
}

// Parse is [syntax.Parse], but nesting past the limit is err, as the text may be valid.
func Parse(source *syntax.File) (f *syntax.File, fault *syntax.Error, err error) {
	f, fault = syntax.Parse(source)
	if fault != nil && fault.Expected == syntax.LessNesting {
		return f, nil, fmt.Errorf("%s nests deeper than the limit of 1,000 levels", f.Name)
	}
	return f, fault, nil
}
