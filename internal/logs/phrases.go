package logs

import (
	"cmp"
	_ "embed"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

//go:embed phrases.txt
var phraseFile string

// phrase is some words to look for, and what they mean. If also is set, the text must have that too.
type phrase struct {
	words, also string
	rank        int // its place in phrases.txt
	*heading
}

// heading is what the phrases of one section mean; phrases.txt describes it.
type heading struct {
	role role
	shape
	// says is the event of such a line before its fields are read.
	says   event
	only   channel.ID
	isInfo bool
}

// phraseSet finds any of its phrases in one pass over a text. Each has at least four bytes.
type phraseSet struct {
	// slots gives the index in lists, if any, for the hash of four bytes.
	slots [1 << 14]uint16
	lists [][]*phrase
}

func slotOf(text string) uint32 {
	const lowerCase, mix = 0x20202020, 0x9e3779b1
	return (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24 | lowerCase) * mix >> 18
}

func (s *phraseSet) add(p *phrase) {
	slot := &s.slots[slotOf(p.words)]
	if *slot == 0 {
		s.lists = append(s.lists, nil)
		*slot = uint16(len(s.lists))
	}
	list := slices.Concat(s.lists[*slot-1], []*phrase{p})
	slices.SortStableFunc(list, func(a, b *phrase) int { return len(b.words) - len(a.words) })
	s.lists[*slot-1] = list
}

// in yields the longest phrase at each place in text, from the left. None starts in the middle of a word.
func (s *phraseSet) in(text string) iter.Seq2[int, *phrase] {
	return func(yield func(int, *phrase) bool) {
		for at := 0; at+4 <= len(text); at++ {
			slot := s.slots[slotOf(text[at:at+4])]
			if slot == 0 || at > 0 && isLetter(text[at-1]) && isLetter(text[at]) {
				continue
			}
			for _, p := range s.lists[slot-1] {
				if end := at + len(p.words); end <= len(text) && strings.EqualFold(text[at:end], p.words) && strings.Contains(text, p.also) {
					if !yield(at, p) {
						return
					}
					break
				}
			}
		}
	}
}

// best returns the phrase in text that comes first in phrases.txt, or an empty one. id is the text's chat channel, if any.
func (s *phraseSet) best(text string, id channel.ID) *phrase {
	found := &noPhrase
	for _, p := range s.in(text) {
		if p.rank < found.rank && (p.only == "" || p.only == id) {
			found = p
		}
	}
	return found
}

var noPhrase = phrase{rank: math.MaxInt, heading: &heading{}}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// known has the phrases that lines are known by, and those of errors. [loadPhrases] fills it.
var known struct {
	lines, model, chats, clients phraseSet
	channels                     []string
}

var loadPhrases = sync.OnceFunc(func() {
	sets := map[role]*phraseSet{modelWords: &known.model, vagueWords: &known.model, chatWords: &known.chats, clientWords: &known.clients}
	var section *heading
	for rank, text := range strings.Split(phraseFile, "\n") {
		switch {
		case text == "" || text[0] == '#':
		case text[0] == '[':
			section = parseHeading(text)
		case section.role == channelNames:
			known.channels = append(known.channels, strings.Fields(text)...)
		default:
			if text[0] == '"' {
				text = text[1 : len(text)-1]
			}
			words, also, _ := strings.Cut(text, " ... ")
			cmp.Or(sets[section.role], &known.lines).add(&phrase{words, also, rank, section})
		}
	}
})

func parseHeading(line string) *heading {
	var names [3]string
	options := map[string]string{}
	for i, word := range strings.Fields(strings.Trim(line, "[]")) {
		if key, value, isOption := strings.Cut(word, "="); isOption {
			options[key] = value
		} else {
			names[i] = word
		}
	}
	e := event{
		channel: channel.ID(options["channel"]), outcome: Outcome(options["outcome"]), ending: Ending(options["ending"]), part: options["part"],
	}
	e.fault, e.fault.Class = answerNamed(options["answer"]), Class{Cause(names[1]), names[2]}
	for era := range strings.SplitSeq(options["eras"], ",") {
		e.eras |= map[string]Eras{"7": Before8, "8": In8, "9": From9}[era]
	}
	return &heading{role(names[0]), shapes[role(names[0])], e, channel.ID(options["only"]), options["stream"] == "out"}
}
