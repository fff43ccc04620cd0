package schema_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/schema"
)

type node struct {
	Ref                     string `json:"$ref"`
	Description             string
	Default                 float64
	Minimum, Maximum        float64
	Properties, Definitions map[string]node
}

func TestDefaultsAndRangesAreTheEngines(t *testing.T) {
	var root node
	if err := json.Unmarshal([]byte(schema.Config().JSON()), &root); err != nil {
		t.Fatal(err)
	}
	for block, want := range map[string]retry.Policy{"telegramRetry": telegram.DefaultPolicy(), "discordRetry": discord.DefaultPolicy()} {
		policy := func(pick func(node) float64) retry.Policy {
			value := func(key string) float64 {
				n := root.Definitions[block].Properties[key]
				if n.Ref != "" {
					n = root.Definitions[key]
				}
				if n.Description == "" {
					t.Errorf("%s.%s has no description", block, key)
				}
				return pick(n)
			}
			return retry.Policy{
				Attempts: int(value("attempts")), MinDelayMs: value("minDelayMs"), MaxDelayMs: value("maxDelayMs"), Jitter: value("jitter"),
			}
		}
		if got := policy(func(n node) float64 { return n.Default }); got != want {
			t.Errorf("%s: defaults %+v, want %+v", block, got, want)
		}
		lowest := retry.Policy{Attempts: -1, MinDelayMs: -1, MaxDelayMs: -1, Jitter: -1}.Clamp()
		if got := policy(func(n node) float64 { return n.Minimum }); got != lowest {
			t.Errorf("%s: minimums %+v, want %+v", block, got, lowest)
		}
		if got := policy(func(n node) float64 { return n.Maximum }).Jitter; got != (retry.Policy{Jitter: 9}).Clamp().Jitter {
			t.Errorf("%s: the most jitter is %v", block, got)
		}
	}
}

func TestEveryViolationOnceAndInOrder(t *testing.T) {
	block := object{"attempts": math.NaN(), "minDelayMs": -0.5, "maxDelayMs": math.Inf(-1), "jitter": "x", "b": 1.0, "a": 1.0}
	document := object{"other": math.NaN(), "channels": object{"discord": object{"accounts": object{"a/b c~é%41": object{"retry": block}}}}}
	want := []string{
		"a unknown-key  [attempts jitter maxDelayMs minDelayMs]",
		"attempts out-of-range a whole number from 1 to 9007199254740991 []",
		"b unknown-key  [attempts jitter maxDelayMs minDelayMs]",
		"jitter wrong-type a number from 0 to 1 []",
		"maxDelayMs out-of-range a whole number from 0 to 9007199254740991 []",
		"minDelayMs wrong-type a whole number from 0 to 9007199254740991 []",
	}
	for range 20 { // the validator's own order is random
		var got []string
		for _, v := range schema.Config().Validate(document) {
			if v.Path[3] != "a/b c~é%41" {
				t.Fatalf("path %q", v.Path)
			}
			got = append(got, fmt.Sprintf("%s %s %s %v", v.Path[5], v.Problem, v.Allowed, v.Choices))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	}
}
