// Package check checks and fixes one file, for the command line and the language server.
package check

import (
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/target"
)

// Options say how to judge a config.
type Options struct {
	lint.Options
	// Release is a version, "latest" or "documented". If empty, [target.Of] decides.
	Release string
}

// Target returns the release to judge c by. A user's schema speaks for the release that they have, and so outranks [target.Of].
func (o Options) Target(c *config.Config) (release.Target, error) {
	if o.Table != nil && o.Release == "" {
		return release.Parse(o.Table.Release, release.FromFlag)
	}
	return target.For(c, o.Release, release.FromFlag)
}

// File loads and checks the config at path. Its faults are findings; an error
// means that it could not be read, or that one of our limits was passed.
func File(loader config.Loader, path string, o Options) (Result, error) {
	c, err := loader.LoadFile(path)
	if err != nil {
		return Result{}, err
	}
	return Config(c, o)
}

// Config checks a loaded config. It fails only if o names no release that will do.
func Config(c *config.Config, o Options) (Result, error) {
	chosen, err := o.Target(c)
	if err != nil {
		return Result{}, err
	}
	return Result{Result: lint.Run(c, chosen, o.Options), Config: c, Target: chosen, options: o}, nil
}
