package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// filesToCheck turns the arguments into the configs that they stand for, and returns the loader that reads them.
func (a *app) filesToCheck(o *checkOptions, paths []string) (config.Loader, []string, error) {
	loader := o.ambient()
	if o.stdinName != "" {
		f, err := a.read(standardInput)
		if err != nil {
			return loader, nil, err
		}
		loader = loader.WithTexts(map[string]string{o.stdinName: f.Text})
		paths[slices.Index(paths, standardInput)] = o.stdinName
	}
	if o.noConfig {
		return loader, paths, nil
	}
	discovered, err := discover(loader)
	if len(paths) > 0 || o.affected {
		return loader, a.withIncluders(o, &check.Includers{Loader: loader, Also: []string{discovered}}, paths), nil
	}
	if err != nil {
		return loader, nil, fmt.Errorf("%w: name one, as in `retrylint check openclaw.json`", err)
	}
	return loader, []string{discovered}, nil
}

// withIncluders puts, in the place of each included file, the configs that include it.
func (a *app) withIncluders(o *checkOptions, includers *check.Includers, paths []string) []string {
	var configs []string
	listed := sync.OnceValue(func() map[string]bool {
		named := map[string]bool{}
		for _, path := range paths {
			named[config.Real(path)] = true
		}
		return named
	})
	for _, path := range paths {
		if path == standardInput || check.IsNamedAsConfig(path) {
			configs = append(configs, path)
			continue
		}
		parents := includers.Of(path)
		if len(parents) == 0 && (!o.affected || mayBeConfig(includers.Loader, path)) {
			configs = append(configs, path)
		}
		for _, parent := range parents {
			if identity := config.Real(parent); !listed()[identity] {
				listed()[identity] = true
				configs = append(configs, parent)
				fmt.Fprintf(a.stderr, "%s is included by %s, so that is checked.\n", safetext.Line(path), safetext.Escape(parent))
			}
		}
	}
	return configs
}

// mayBeConfig is for --affected, which is also given prose and templates. Those may name channels, but do not parse.
func mayBeConfig(loader config.Loader, path string) bool {
	f, err := loader.ReadFile(path)
	if err != nil || !check.LooksLikeConfig(f) {
		return errors.Is(err, fs.ErrNotExist)
	}
	_, fault := syntax.Parse(f)
	return fault == nil || slices.Contains([]string{".json", ".json5", ".jsonc"}, filepath.Ext(path))
}

// withStagedFiles returns args with ./ before each existing file after --affected whose name looks like a flag.
// pre-commit puts the staged files after the user's own flags, and no -- between them.
func withStagedFiles(args []string) []string {
	args = append([]string{}, args...) // to cobra, nil would mean os.Args
	for i := slices.Index(args, "--affected") + 1; i > 0 && i < len(args); i++ {
		if args[i] == standardInput || !strings.HasPrefix(args[i], "-") {
			continue
		}
		if _, err := os.Lstat(args[i]); err == nil {
			args[i] = "./" + args[i]
		}
	}
	return args
}
