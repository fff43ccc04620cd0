package settings

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

// ReadTurn returns the numbers that an agent's files set for its turns, whether or not a release reads them.
// Each is a whole number from 0 to 2^31-1.
func ReadTurn(c *config.Config, agent config.Agent) (map[*Setting]config.Number, error) {
	var files []*syntax.File
	for _, path := range c.SettingsPaths(agent) {
		f, err := c.ReadSettings(path)
		if err != nil {
			return nil, err
		}
		if f != nil {
			files = append(files, f)
		}
	}
	numbers := map[*Setting]config.Number{}
	for _, s := range All {
		var n *syntax.Node
		switch {
		case s.Place == InSettings:
			for _, f := range files {
				n = patched(n, f, s)
			}
		case strings.HasPrefix(s.Key, callLimits):
			n = cmp.Or(agent.Entry.Get("runRetries"), c.Root.Get("agents", "defaults", "runRetries")).Get(s.Name())
		case s.Place == InConfig:
			n = c.Root.Get(s.Path()...)
		}
		if n == nil {
			continue
		}
		value, _ := n.AsNumber()
		if n.Kind() != syntax.Number || value < 0 || value > math.MaxInt32 || value != math.Trunc(value) {
			return nil, fmt.Errorf("%s: %s must be a whole number from 0 to %d", config.Place(n.Span), s.Key, math.MaxInt32)
		}
		numbers[s] = config.Number{Value: value, At: n.Span}
	}
	return numbers, nil
}

// patched returns a setting's value once a settings.json is laid over it as a JSON merge patch, in which null unsets.
func patched(value *syntax.Node, f *syntax.File, s *Setting) *syntax.Node {
	oldName := f.Root.Get("retry", "maxDelayMs")
	if s == MaxRetryDelay && oldName.Kind() == syntax.Number && f.Root.Get(s.Path()...).Kind() <= syntax.Null {
		return oldName
	}
	n := f.Root
	for _, key := range s.Path() {
		if n.Kind() != syntax.Object {
			return nil
		}
		if n = n.Get(key); n == nil {
			return value
		}
	}
	if n.Kind() == syntax.Null {
		return nil
	}
	return n
}
