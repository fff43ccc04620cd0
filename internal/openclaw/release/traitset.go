package release

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/stainless"
)

// Traits is a set, with a bit for every value that a [Trait] can take.
type Traits struct{ bits [4]uint64 }

// Has reports whether t includes trait.
func (t Traits) Has(trait Trait) bool { return t.bits[trait/64]&(1<<(trait%64)) != 0 }

// With returns t and more.
func (t Traits) With(more ...Trait) Traits {
	for _, trait := range more {
		t.bits[trait/64] |= 1 << (trait % 64)
	}
	return t
}

// List returns the traits in t, in the order of their table.
func (t Traits) List() []Trait {
	var list []Trait
	for trait := range Trait(len(traitNames)) {
		if t.Has(trait) {
			list = append(list, trait)
		}
	}
	return list
}

var traits = newTable[Traits]("traits")

// patch takes in an object that has names of traits as keys, with true or false.
func (t *Traits) patch(with gjson.Result) {
	for name, has := range with.ForEach {
		trait := slices.Index(traitNames, name.Str)
		if trait < 0 {
			panic("no trait is called " + name.Str)
		}
		if has.Bool() != t.Has(Trait(trait)) {
			t.bits[trait/64] ^= 1 << (trait % 64)
		}
	}
}

// Change is the traits that a release gains and loses against an earlier one.
type Change struct {
	Version, Base string
	Gains, Loses  []Trait
}

// Changes returns the rows of behaviour/traits.json.
func Changes() []Change {
	var changes []Change
	for _, r := range traits() {
		c, was, now := Change{Version: r.version}, Traits{}, *r.value()
		if r.base != nil {
			c.Base, was = r.base.version, *r.base.value()
		}
		c.Gains, c.Loses = slices.DeleteFunc(now.List(), was.Has), slices.DeleteFunc(was.List(), now.Has)
		changes = append(changes, c)
	}
	return changes
}

// Clamp returns the policy in force when p is configured.
func (t Traits) Clamp(p retry.Policy) retry.Policy {
	switch {
	case t.Has(DelayLimit):
		return p.Clamp()
	case t.Has(DelaysFitTimer):
		return p.ClampTo(js.MaxTimerMs)
	}
	return p.ClampTo(math.MaxFloat64)
}

// ParseCap reads the wait cap's variable as the release does. misread says that
// the result is not what the value evidently means.
func (t Traits) ParseCap(value string) (limit stainless.Cap, misread bool) {
	limit, understood := stainless.ParseCap(value)
	if seconds := js.ParseFloat(value); !understood && !t.Has(StrictGuardNumbers) && js.IsFinite(seconds) && seconds > 0 {
		// "1e2" and "10s" come out as meant; "5m" does not.
		_, notPlain := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(value), "s"), 64)
		return stainless.Cap(seconds), notPlain != nil
	}
	return limit, !understood
}
