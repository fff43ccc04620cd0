package release

// Reach says which later versions behave like a row, until another row applies.
type Reach int

// The reaches.
const (
	Mainline    Reach = iota // all of them
	Maintenance              // those of the same month: the line branched off, and later months do not inherit from it
	Alone                    // none
)

// covers reports whether a row for the version from speaks for v.
func (r Reach) covers(from, v Version) bool {
	order := v.Compare(from)
	return order == 0 || order > 0 && (r == Mainline || r == Maintenance && v.Month() == from.Month())
}

// Row is a line of a table that gives each release a value which no trait can hold, such as a ladder of waits.
type Row[T any] struct {
	Version string
	Reach   Reach
	Value   T
}

// Lookup returns the value of the last row that reaches t. Rows are in version
// order. None reaches the documented policy, or a version before the first.
func Lookup[T any](rows []Row[T], t Target) (value T, found bool) {
	if t.IsDocumented() {
		return value, false
	}
	for _, r := range rows {
		from, _ := parseOfficial(r.Version)
		if r.Reach.covers(from, t.number) {
			value, found = r.Value, true
		}
	}
	return value, found
}
