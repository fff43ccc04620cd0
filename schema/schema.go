// Package schema holds the JSON Schemas of OpenClaw's retry blocks and of
// retrylint's expectation files, and validates values against them.
package schema

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

var (
	//go:embed openclaw-retry.schema.json
	configSource string
	// Generated from it by a test: the block alone, without annotations, which compiles in a fraction of the time.
	//go:embed block.schema.json
	blockSource string
	//go:embed expectations.schema.json
	expectationsSource string

	config, block, expectations = newSchema(configSource), newSchema(blockSource), newSchema(expectationsSource)
)

// Config returns the schema of channels.*.retry and accounts.*.retry. It
// applies to a whole openclaw.json, and leaves every other key alone.
func Config() *Schema { return config }

// Block returns the part of [Config] that applies to one retry block.
func Block() *Schema { return block }

// Expectations returns the schema of the files that `retrylint test` reads.
func Expectations() *Schema { return expectations }

// Schema is an embedded JSON Schema (draft 7). It is safe for concurrent use.
type Schema struct {
	source   string
	compiled func() *jsonschema.Schema
}

func newSchema(source string) *Schema {
	return &Schema{source: source, compiled: sync.OnceValue(func() *jsonschema.Schema {
		// An absolute name keeps the working directory out of locations.
		const name = "retrylint:///schema.json"
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource(name, strings.NewReader(source)); err != nil {
			panic(err) // the source is embedded, and tested
		}
		return compiler.MustCompile(name)
	})}
}

// JSON returns the schema's text.
func (s *Schema) JSON() string { return s.source }
