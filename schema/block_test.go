package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/schema"
)

type object = map[string]schema.Value

// The block's schema is made from the published one, and so cannot drift from it.
func TestTheBlocksSchemaIsThePublishedOne(t *testing.T) {
	var published object
	if err := json.Unmarshal([]byte(schema.Config().JSON()), &published); err != nil {
		t.Fatal(err)
	}
	definitions := published["definitions"].(object)
	for _, name := range []string{"telegramRetry", "discordRetry"} {
		block := strip(definitions[name].(object), definitions)
		block["$schema"] = published["$schema"]
		text, err := json.Marshal(block)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Golden(t, "block.schema.json", string(text)+"\n")
	}
}

// strip drops the annotations, and $include, which is resolved before validation.
func strip(s, definitions object) object {
	if ref, ok := s["$ref"].(string); ok {
		return strip(definitions[strings.TrimPrefix(ref, "#/definitions/")].(object), definitions)
	}
	for _, keyword := range []string{"title", "description", "default"} {
		delete(s, keyword)
	}
	properties, _ := s["properties"].(object)
	delete(properties, "$include")
	for key, property := range properties {
		properties[key] = strip(property.(object), definitions)
	}
	return s
}
