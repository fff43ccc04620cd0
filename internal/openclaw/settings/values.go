package settings

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Values holds chosen values in their plain form. It never changes: its methods return another. The zero value is empty.
type Values struct{ bySetting map[*Setting]string }

// Of returns the values in which only s is chosen.
func Of(s *Setting, value ...string) Values { return Values{}.With(s, value...) }

// With returns v with s set to a value, or to several models. With none, s is unset.
func (v Values) With(s *Setting, value ...string) Values {
	other := Values{map[*Setting]string{}}
	maps.Copy(other.bySetting, v.bySetting)
	if other.bySetting[s] = strings.Join(value, "\n"); other.bySetting[s] == "" {
		delete(other.bySetting, s)
	}
	return other
}

// And returns v with the values of more laid over it.
func (v Values) And(more Values) Values {
	other := Values{make(map[*Setting]string, len(v.bySetting)+len(more.bySetting))}
	maps.Copy(other.bySetting, v.bySetting)
	maps.Copy(other.bySetting, more.bySetting)
	return other
}

// Only returns the values of the settings that keep accepts.
func (v Values) Only(keep func(*Setting) bool) Values {
	other := Values{maps.Clone(v.bySetting)}
	maps.DeleteFunc(other.bySetting, func(s *Setting, _ string) bool { return !keep(s) })
	return other
}

// Chosen lists the settings that have a value, in the table's order.
func (v Values) Chosen() []*Setting {
	if len(v.bySetting) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(All), func(s *Setting) bool { return !v.Has(s) })
}

// Has reports whether s has a value.
func (v Values) Has(s *Setting) bool { return v.bySetting[s] != "" }

// Equal reports whether the two hold the same values.
func (v Values) Equal(other Values) bool { return maps.Equal(v.bySetting, other.bySetting) }

// Text returns the value of s, or else its default.
func (v Values) Text(s *Setting) string {
	if v.Has(s) {
		return v.bySetting[s]
	}
	return s.Default
}

// Number returns the value of s or else its default, as a number. It is 0 if there is neither.
func (v Values) Number(s *Setting) float64 {
	n, _ := strconv.ParseFloat(v.Text(s), 64)
	return n
}

// Times returns the times that s is set to, in milliseconds. It is nil if s is unset.
func (v Values) Times(s *Setting) []int64 {
	if !v.Has(s) {
		return nil
	}
	times, _ := parseTimes(v.Text(s))
	return times
}

// List returns the models that s is set to, or its one value. It is nil if s is unset.
func (v Values) List(s *Setting) []string {
	if !v.Has(s) {
		return nil
	}
	return strings.Split(v.bySetting[s], "\n")
}
