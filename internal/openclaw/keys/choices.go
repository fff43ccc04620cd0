package keys

import "sync"

type choice struct{ key, value string }

var (
	choicesOnce sync.Once
	choices     map[choice]bool
)

// IsChoice reports whether some release offers value as one of the few words for a key of that name.
func IsChoice(key, value string) bool {
	choicesOnce.Do(func() {
		choices = map[choice]bool{}
		seen := map[Shape]bool{}
		for _, t := range Recorded() {
			collectChoices(t.Root, seen)
		}
	})
	return choices[choice{key, value}]
}

func collectChoices(s Shape, seen map[Shape]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	switch s.Kind() {
	case Object:
		for key := range s.Keys() {
			for _, value := range key.Shape.Strings() {
				choices[choice{key.Name, value}] = true
			}
			collectChoices(key.Shape, seen)
		}
		if rest, open := s.Others(); open {
			collectChoices(rest, seen)
		}
	case Array:
		collectChoices(s.Items(), seen)
	case Either:
		for _, branch := range s.Branches() {
			collectChoices(branch, seen)
		}
	default:
	}
}
