//go:build dev

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// probe is a config that the table refuses for one fault.
type probe struct {
	path, fault string
	// control is the same config without the fault.
	broken, control question
	// loosen makes the table accept it.
	loosen func()
}

// isHiddenBy reports whether an issue at that path stands for any at p's.
func (p probe) isHiddenBy(path string) bool {
	// Newer releases turn the list into entries first.
	path = strings.Replace(path, "agents.entries."+anyName, "agents.list.0", 1)
	own := strings.Replace(p.path, "agents.entries."+anyName, "agents.list.0", 1)
	return strings.HasPrefix(own+".", path+".") || path == "<thrown>"
}

// unprinted holds, by their object, the keys that some loader strips or rewrites before it validates.
// No schema has them, so they come from reading the loaders.
var unprinted = map[string]map[string]keys.Value{
	"commands":         {"modelsWrite": true},
	"plugins":          {"installs": map[string]keys.Value{anyName: map[string]keys.Value{"source": "npm", "spec": anyName}}},
	"agents.entries.a": {"contextTokens": 1},
}

// verify tests a draft against its release, loosens it where the release accepts more, and finds its rules.
func verify(d *keytable.Draft, input *keytable.Node, others []keytable.Draft) error {
	probes := probesOf(*d, input, others)
	empty := question{"load", "{}"}
	questions := []question{empty}
	for _, p := range probes {
		questions = append(questions, p.broken, p.control)
	}
	verdicts, err := judge(d.Release, questions)
	if err != nil {
		return err
	}
	if !verdicts[empty].Valid {
		return fmt.Errorf("it refuses an empty config, at %v", verdicts[empty].Paths)
	}

	var refused, masked, loosened int
	for _, p := range probes {
		broken, control := verdicts[p.broken], verdicts[p.control]
		switch {
		case !broken.Valid && !slices.Equal(broken.Paths, control.Paths):
			refused++
		case !broken.Valid && slices.ContainsFunc(control.Paths, p.isHiddenBy):
			masked++ // our sample breaks a pattern at the same place
		default:
			fmt.Printf("keys on %s: accepts %s at %s\n", d.Release, p.fault, p.path)
			p.loosen()
			loosened++
		}
	}
	d.Tested = true
	fmt.Printf("keys on %s: of %d faults, %d refused, %d refused along with their sample, %d accepted\n",
		d.Release, len(probes), refused, masked, loosened)
	return probeRules(d, nil)
}

type verdict struct {
	Valid bool
	Paths []string
	// The answer to "names".
	Sensitive, Searches []keys.Value
}

func judge(release string, questions []question) (map[question]verdict, error) {
	verdicts := map[question]verdict{}
	var distinct []question
	for _, q := range questions {
		if _, asked := verdicts[q]; !asked {
			verdicts[q], distinct = verdict{}, append(distinct, q)
		}
	}
	lines, err := ask(release, distinct...)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(lines))
	for _, q := range distinct {
		var answer struct{ Want verdict }
		if err := decoder.Decode(&answer); err != nil {
			return nil, err
		}
		verdicts[q] = answer.Want
	}
	return verdicts, nil
}

// probesOf breaks each site in each way that the table refuses, and tries each key that any other table has there.
//
// A site that a tested release has too is not broken again, but for the keys of an object outside the channels:
// those print alike whether they refuse a key or drop it. A channel is validated by the very schema that is printed.
func probesOf(d keytable.Draft, input *keytable.Node, others []keytable.Draft) []probe {
	twins := []*keytable.Node{input}
	tested := map[string]bool{}
	for _, other := range others {
		twins = append(twins, other.Root)
		if other.Tested {
			walk(other.Root, nil, func(s site) { tested[s.identity()] = true })
		}
	}
	d.Rules = nil
	table := d.Table()
	var probes []probe
	walk(d.Root, twins, func(s site) {
		var candidates []probe
		inChannels := len(s.path) > 1 && s.path[0] == "channels"
		switch {
		case !tested[s.identity()]:
			tested[s.identity()] = true
			candidates = slices.Concat(s.foreignProbes(), s.keyBreaks(), s.valueBreaks())
		case !inChannels:
			candidates = slices.Concat(s.foreignProbes(), s.keyBreaks())
		}
		for _, p := range candidates {
			if refuses(table, p.broken.Config) {
				probes = append(probes, p)
			}
		}
	})
	return probes
}

func (s site) isInChannel() bool {
	return len(s.path) > 2 && s.path[0] == "channels" && keys.IsChannelID(s.path[1])
}

// identity is the same for two sites that have the same faults at the same place, or under the same key of one channel.
func (s site) identity() string {
	place := s.name()
	if s.isInChannel() {
		place = s.path[1] + " " + s.path[len(s.path)-1]
	}
	var required []string
	for _, name := range slices.Sorted(maps.Keys(s.Keys)) {
		if s.Keys[name].Required {
			required = append(required, name)
		}
	}
	return fmt.Sprint(place, " ", s.Kind, s.Bounds, s.Choices, required, s.Others == nil)
}

func refuses(t *keys.Table, text string) bool {
	c, err := config.Loader{}.Load(&syntax.File{Text: text})
	return err == nil && slices.ContainsFunc(wholeschema.Check(c, t),
		func(f wholeschema.Finding) bool { return f.Kind < wholeschema.UnsetVariable })
}

// foreignProbes go through the loader, which strips some keys that the validator would refuse.
// It strips none in a channel, and takes a long time to explain a refusal there.
func (s site) foreignProbes() []probe {
	ask := "load"
	if len(s.path) > 1 && s.path[0] == "channels" {
		ask = "validate"
	}
	values := map[string]keys.Value{}
	for _, name := range s.foreignKeys() {
		has := slices.IndexFunc(s.twins, func(twin *keytable.Node) bool { return twin.Keys[name] != nil })
		values[name] = s.twins[has].Keys[name].Sample()
	}
	maps.Copy(values, unprinted[s.name()])
	var probes []probe
	for _, name := range slices.Sorted(maps.Keys(values)) {
		probes = append(probes, probe{
			path: s.name(name), fault: "an unprinted key",
			broken: question{ask, s.config(s.with(name, values[name]))}, control: question{"validate", s.config(s.Sample())},
			loosen: func() { s.Keys[name] = &keytable.Node{Kind: keys.Any, Bounds: keys.Unbounded(), Unprinted: true} },
		})
	}
	return probes
}

func (s site) keyBreaks() []probe {
	if s.Kind != keys.Object {
		return nil
	}
	var probes []probe
	control := question{"validate", s.config(s.Sample())}
	add := func(fault, key string, value keys.Value, loosen func()) {
		probes = append(probes, probe{s.name(key), fault, question{"validate", s.config(value)}, control, loosen})
	}
	const unknown = "noSuchKey"
	if s.Others == nil {
		add("any key", unknown, s.with(unknown, 1), func() { s.Others = keytable.NewNode(keys.Any) })
	}
	for _, name := range slices.Sorted(maps.Keys(s.Keys)) {
		if key := s.Keys[name]; key.Required {
			without := s.with(name, nil)
			delete(without, name)
			add("no key", name, without, func() { key.Required = false })
		}
	}
	return probes
}

func (s site) valueBreaks() []probe {
	var probes []probe
	add := func(fault string, value keys.Value, loosen func()) {
		probes = append(probes, probe{s.name(), fault, question{"validate", s.config(value)}, question{"validate", s.without}, loosen})
	}
	anything := func() {
		*s.Node = keytable.Node{Kind: keys.Any, Bounds: keys.Unbounded(), Required: s.Required, Unprinted: s.Unprinted}
	}
	// The values that a lenient validator would convert. In a channel, where a probe is slow, only the first.
	wrongTypes := []keys.Value{nil, "1", "true", 1, true}
	if s.isInChannel() {
		wrongTypes = wrongTypes[:1]
	}
	for _, value := range wrongTypes {
		add(fmt.Sprintf("%#v", value), value, anything)
	}

	b := s.Bounds
	unbound := func() { s.Bounds = keys.Unbounded() }
	switch s.Kind {
	case keys.Enum:
		add("another choice", "none-of-these", anything)
		if text, isString := s.Choices[0].(string); isString && !s.isInChannel() {
			add("capitals", strings.ToUpper(text), anything)
		}
	case keys.String:
		add("an empty string", "", unbound)
	case keys.Integer, keys.Number:
		add("a fraction", s.Sample().(float64)+0.5, func() { s.Kind = keys.Number })
		for _, outside := range []float64{b.Min - 1, b.Above, b.Max + 1, b.Below} {
			if js.IsFinite(outside) && (math.Abs(outside) < keys.MaxSafeInteger || !s.isInChannel()) {
				add("a number out of range", outside, unbound)
			}
		}
	case keys.Array:
		for _, length := range []float64{b.Min - 1, b.Max + 1} {
			if js.IsFinite(length) && length >= 0 {
				add("another length", s.repeated(s.Others.Sample(), length), unbound)
			}
		}
	default:
	}
	return probes
}
