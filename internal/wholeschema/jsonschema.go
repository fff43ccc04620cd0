package wholeschema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/keys/keyschema"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/schema"
)

// CheckBlock holds a retry block to the block's JSON Schema. The rest of the config, tokens included, is never decoded.
func CheckBlock(b config.Block) []Finding {
	violations := schema.Block().Validate(b.Value.Decode())
	for i := range violations {
		violations[i].Choices = config.Keys // in their usual order
	}
	return place(violations, b.Member, b.Path())
}

// Validate holds a whole tree to a JSON Schema.
func Validate(s *schema.Schema, root *syntax.Node) []Finding {
	return place(s.Validate(root.Decode()), &syntax.Member{Value: root}, nil)
}

var kindOfProblem = map[schema.Problem]Kind{
	schema.WrongType: WrongType, schema.OutOfRange: OutOfRange, schema.UnknownKey: UnknownKey, schema.MissingKey: MissingKey,
	schema.Empty: Empty,
}

// place turns violations into findings. Their paths start from top, which path leads to.
func place(violations []schema.Violation, top *syntax.Member, path []string) []Finding {
	var findings []Finding
	index := syntax.Index{}
	for _, v := range violations {
		f := Finding{Kind: kindOfProblem[v.Problem], Path: slices.Concat(path, v.Path), Member: top, Value: top.Value}
		for _, key := range v.Path {
			f.Parent, f.Value, f.Member = f.Value, nil, index.Member(f.Value, key)
			if f.Member != nil {
				f.Value = f.Member.Value
			} else if i, err := strconv.Atoi(key); err == nil && i < len(f.Parent.Items()) {
				f.Value = f.Parent.Items()[i]
			}
		}
		f.word(v)
		findings = append(findings, f)
	}
	return findings
}

// word sets the span and the texts of a violation's finding.
func (f *Finding) word(v schema.Violation) {
	name, choices := "the file's top level", strings.Join(v.Choices, ", ")
	if len(f.Path) > 0 {
		name = safetext.Key(f.Key())
	}
	misspelt := f.Value.AsString()
	switch f.Kind {
	case UnknownKey:
		f.Span, f.problem, misspelt = f.Member.KeySpan, fmt.Sprintf("unknown key \"%s\": the keys here are %s", name, choices), f.Key()
	case MissingKey:
		f.Span, f.problem, f.Repair = Opening(f.Parent), name+" is missing", "add it: it takes "+v.Allowed
	case Empty:
		f.Span, f.problem = f.Value.Span, name+" is empty, so nothing would be checked"
		if choices != "" {
			f.Repair = "add any of " + choices
		}
	default:
		found := DescribeSetting(f.Value)
		if slices.Contains(v.Types, "object") && f.Key() != config.BlockKey {
			found = f.Value.Kind().String() // in the place of a whole section, people write its token
		}
		f.Span, f.problem, f.Allowed = Opening(f.Value), fmt.Sprintf("%s must be %s; found %s", name, v.Allowed, found), v.Allowed
	}
	if meant, ok := suggest.Closest(misspelt, v.Choices); ok && misspelt != "" && f.Kind != WrongType {
		f.Repair = "did you mean " + meant + "?"
	}
}

// DescribeSetting words a value that stands where a number or a word belongs, unless it could be a token.
func DescribeSetting(n *syntax.Node) string {
	switch n.Kind() {
	case syntax.String:
		return `the string "` + safetext.Setting(n.AsString()) + `"`
	case syntax.Array, syntax.Object:
		return n.Kind().String()
	default:
		return safetext.Setting(n.Text())
	}
}

// Opening returns a scalar's span, or the first bracket of anything longer.
func Opening(n *syntax.Node) syntax.Span {
	span := n.Span
	if n.Kind() >= syntax.Array {
		span.End = span.Start + 1
	}
	return span
}

// ReadSchema makes a table from a file that holds the output of `openclaw config schema`.
func ReadSchema(path string) (*keys.Table, error) {
	file, err := config.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, fault, err := config.Parse(file)
	if err != nil {
		return nil, err
	}
	const wanted = "%s is not what `openclaw config schema` prints: %w"
	if fault != nil {
		return nil, fmt.Errorf(wanted, path, fmt.Errorf("line %d is not JSON", file.Position(fault.Span.Start).Line))
	}
	table, err := keyschema.Table(file.Root)
	if err != nil {
		return nil, fmt.Errorf(wanted, path, err)
	}
	return table, nil
}
