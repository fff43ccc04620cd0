// Package check checks and fixes one file, for the command line and the language server.
package check

import (
	"cmp"
	"errors"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Options say how to judge a config.
type Options struct {
	lint.Options
	// Release is a version, "latest" or "documented". If empty, the config's stamp decides.
	Release string
}

// Target returns the release to judge c by. A check of the whole needs a real
// one. A user's schema speaks for the release that they have, and so outranks the stamp.
func (o Options) Target(c *config.Config) (release.Target, error) {
	if o.Table != nil && o.Release == "" {
		return release.Parse(o.Table.Release, release.FromFlag)
	}
	target, err := c.Target(o.Release, release.FromFlag)
	switch {
	case err != nil || o.RetryOnly || !target.IsDocumented():
		return target, err
	case o.Release != "":
		return target, errors.New("the whole config can be checked only against a real release: name one, or latest")
	}
	newest := release.Newest()
	newest.Remark = cmp.Or(target.Remark, "none is named or stamped") + ", so the latest"
	return newest, nil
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
	target, err := o.Target(c)
	if err != nil {
		return Result{}, err
	}
	return Result{Result: lint.Run(c, target, o.Options), Config: c, Target: target, options: o}, nil
}
