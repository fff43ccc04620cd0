package logs

import (
	"cmp"
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"
)

//go:embed phrases.txt
var phraseFile string

// role is what a phrase shows.
type role string

const (
	step         role = ""         // a line of shapes.go
	statement    role = "line"     // a line that shows its cause
	echo         role = "echo"     // a line that often repeats a failure, and so counts only if no other is near
	works        role = "works"    // a line that shows a part at work, which ends its causes; the heading names the part
	harmless     role = "harmless" // a line that does not bear on a reply
	failure      role = "failure"  // a word that makes any other line an unknown failure
	modelWords   role = "model"    // words of a model's error
	vagueWords   role = "vague"    // the same, but outweighed by a status
	chatWords    role = "chat"     // words of a chat service's error
	channelNames role = "channels" // the names of chat channels
)

// phrase is some words to look for, and what they mean.
type phrase struct {
	shape
	role  role
	class Class
	rank  int // its place in phrases.txt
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
				if end := at + len(p.words); end <= len(text) && strings.EqualFold(text[at:end], p.words) {
					if !yield(at, p) {
						return
					}
					break
				}
			}
		}
	}
}

// best returns the phrase in text that comes first in phrases.txt, or an empty one.
func (s *phraseSet) best(text string) *phrase {
	found := &noPhrase
	for _, p := range s.in(text) {
		if found == &noPhrase || p.rank < found.rank {
			found = p
		}
	}
	return found
}

var noPhrase phrase

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// known has the phrases that lines are known by, and those for a model's and a chat service's errors.
var known struct {
	once                sync.Once
	lines, model, chats phraseSet
	channels            []string
}

func loadPhrases() {
	for _, s := range shapes {
		known.lines.add(&phrase{shape: s})
	}
	var section phrase
	for rank, text := range strings.Split(phraseFile, "\n") {
		if heading, isHeading := strings.CutPrefix(text, "["); isHeading {
			words := append(strings.Fields(strings.TrimSuffix(heading, "]")), "", "")
			section = phrase{role: role(words[0]), class: Class{Cause(words[1]), words[2]}}
			section.shape = roleShapes[section.role]
		} else if section.role == channelNames {
			known.channels = append(known.channels, strings.Fields(text)...)
		} else if text != "" && text[0] != '#' {
			p := section
			if p.words, p.rank = text, rank; text[0] == '"' {
				p.words = strings.Trim(text, `"`)
			}
			cmp.Or(map[role]*phraseSet{modelWords: &known.model, vagueWords: &known.model, chatWords: &known.chats}[p.role], &known.lines).add(&p)
		}
	}
}

// Classes returns every class that a phrase gives.
func Classes() []Class {
	known.once.Do(loadPhrases)
	var classes []Class
	for _, list := range slices.Concat(known.lines.lists, known.model.lists, known.chats.lists) {
		for _, p := range list {
			if p.role != works && p.class.Cause != "" && !slices.Contains(classes, p.class) {
				classes = append(classes, p.class)
			}
		}
	}
	return classes
}
