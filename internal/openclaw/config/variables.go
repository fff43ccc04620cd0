package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/retry/stainless"
)

// Variable returns a variable from the strongest source that gives it a value:
// the process, the .env files, the config's env, and its env.vars.
func (c *Config) Variable(name string) Variable {
	v := c.loader.Env.variable(name)
	if own, set := c.variables[name]; set && strings.TrimSpace(v.Value) == "" {
		return own
	}
	return v
}

// readVariables takes the config's own variables. One that refers to others is
// set last, from those that do not, and stays unset if any of them is.
func (c *Config) readVariables() {
	members := slices.Concat(c.Root.Get("env").Members(), c.Root.Get("env", "vars").Members())
	c.variables = map[string]Variable{}
	referring := map[string]Variable{}
	for _, m := range members {
		v := Variable{Value: m.Value.AsString(), Span: m.KeySpan}
		switch {
		case strings.TrimSpace(c.variables[m.Key].Value) != "" || referring[m.Key].Value != "":
		case hasReference(v.Value):
			referring[m.Key] = v
		default:
			c.variables[m.Key] = v
		}
	}
	for name, v := range referring {
		referring[name] = Variable{c.Substitute(v.Value), v.Span}
	}
	maps.DeleteFunc(referring, func(_ string, v Variable) bool { return hasReference(v.Value) })
	maps.Copy(c.variables, referring)
}

// SDKCap returns the variable that caps the model SDKs' waits.
func (c *Config) SDKCap() Variable { return c.Variable(stainless.CapVariable) }

// Substitute replaces each ${NAME} that is set. $${NAME} is an escape.
func (c *Config) Substitute(text string) string {
	return replaceReferences(text, func(name string) string { return c.Variable(name).Value })
}

func hasReference(text string) (has bool) {
	replaceReferences(text, func(string) string {
		has = true
		return ""
	})
	return has
}

func replaceReferences(text string, valueOf func(name string) string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !found || !closed {
			return out.String() + text
		}
		isName := name != "" && (name[0] < '0' || name[0] > '9') && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
		value := "${" + name + "}"
		if literal, escaped := strings.CutSuffix(before, "$"); isName && escaped {
			before = literal
		} else if isName {
			value = cmp.Or(valueOf(name), value)
		}
		out.WriteString(before + value)
		text = after
	}
}
