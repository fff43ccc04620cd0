package wholeschema

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/keys/keyschema"
)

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
