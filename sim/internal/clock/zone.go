package clock

import "slices"

// Zone follows every draw at once. It holds, for each pair of stopwatches, a
// bound on their difference: the zones of timed automata. When the answer to a
// question depends on the draws, it picks one answer and narrows itself to
// match. Repeating the run until [Zone.NextPath] is false visits every answer,
// so no draw can lead outside the readings seen.
type Zone struct {
	most    [][]int64 // most[a][b] >= a - b
	cells   []int64   // those of its rows
	choices []bool
	made    int
}

// NewZone returns a clock at zero.
func NewZone(ws Watches) *Zone {
	cells := make([]int64, ws.Count()*ws.Count())
	return &Zone{cells: cells, most: slices.AppendSeq(make([][]int64, 0, ws.Count()), slices.Chunk(cells, ws.Count()))}
}

// Rewind implements [Clock].
func (z *Zone) Rewind() {
	clear(z.cells)
	z.made = 0
}

// NextPath picks the answers for another run, and reports whether one is needed.
func (z *Zone) NextPath() bool {
	for last := len(z.choices) - 1; last >= 0; last-- {
		if z.choices[last] {
			z.choices = append(z.choices[:last], false)
			return true
		}
	}
	return false
}

// choose answers a question that can go either way: yes at first, no on a later path.
func (z *Zone) choose() bool {
	if z.made == len(z.choices) {
		z.choices = append(z.choices, true)
	}
	z.made++
	return z.choices[z.made-1]
}

func (z *Zone) watches() Watch { return Watch(len(z.most)) }

// Reset implements [Clock].
func (z *Zone) Reset(w Watch) { z.Set(w, Span{}) }

// Set implements [Clock].
func (z *Zone) Set(w Watch, s Span) {
	for other := range z.watches() {
		z.most[w][other] = z.most[Origin][other] + s.Longest
		z.most[other][w] = z.most[other][Origin] - s.Shortest
	}
	z.most[w][w] = 0
}

// Pass implements [Clock].
func (z *Zone) Pass(s Span) {
	for w := Total; w < z.watches(); w++ {
		z.most[w][Origin] += s.Longest
		z.most[Origin][w] -= s.Shortest
	}
}

// PassWithin implements [Clock].
func (z *Zone) PassWithin(s Span, w Watch, ms int64) bool {
	least, most := z.Lead(w, Origin)
	canFit, canOverrun := least+s.Shortest <= ms, most+s.Longest > ms
	if canFit && (!canOverrun || z.choose()) {
		z.Pass(s)
		z.narrow(w, Origin, ms)
		return true
	}
	z.narrow(Origin, w, s.Longest-ms-1)
	return false
}

// PassUntil implements [Clock]. Waiting changes no difference between
// stopwatches, so both outcomes fit one zone and no choice is needed.
func (z *Zone) PassUntil(w Watch, ms int64) {
	if least, _ := z.Lead(w, Origin); least >= ms {
		return
	}
	for other := Total; other < z.watches(); other++ {
		z.most[other][Origin] = max(z.most[other][Origin], z.most[other][w]+ms)
		z.most[Origin][other] = min(z.most[Origin][other], z.most[w][other]-ms)
	}
}

// Lead implements [Clock].
func (z *Zone) Lead(a, b Watch) (least, most int64) { return -z.most[b][a], z.most[a][b] }

// LeadsByLess implements [Clock].
func (z *Zone) LeadsByLess(a, b Watch, ms int64) bool {
	if least, most := z.Lead(a, b); most < ms || least >= ms {
		return most < ms
	}
	if z.choose() {
		z.narrow(a, b, ms-1)
		return true
	}
	z.narrow(b, a, -ms)
	return false
}

// narrow adds the fact a - b <= bound, and all that follows from it.
func (z *Zone) narrow(a, b Watch, bound int64) {
	if z.most[a][b] <= bound {
		return
	}
	for _, from := range z.most {
		for to, onward := range z.most[b] {
			from[to] = min(from[to], from[a]+bound+onward)
		}
	}
}
