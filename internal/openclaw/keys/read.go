package keys

import (
	"net/url"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"
)

// shapeFile is shapes.txt, in which each line is a number and a shape:
//
//	integer above:0 max:65535       also number; the bounds are min, above, max and below
//	string min:1                    not empty
//	enum "lan" "auto" 1 true        strings are query-escaped, as keys are
//	array min:1 *:7                 bounds on the length, and the shape of the items
//	object id:7! old:any~ *:9       ! is required, ~ is unprinted, * is every other key
//	either 7 boolean                any one of them
//
// A shape inside another is a bare kind, or the number of its line. The recorder writes the file, so all of it parses.
type shapeFile struct {
	text    string
	decoded []atomic.Pointer[Node] // by the number of the line
	bare    map[string]*Node
}

// Read opens the texts of releases.txt and shapes.txt.
func Read(releases, shapes string) []*Table {
	file := &shapeFile{text: shapes, bare: map[string]*Node{}}
	last, _ := file.lineAt(max(0, len(shapes)-1))
	file.decoded = make([]atomic.Pointer[Node], last+1)
	for _, kind := range []Kind{Any, Null, Boolean, Integer, Number, String, Enum, Array, Object} {
		file.bare[string(kind)] = NewNode(kind)
	}
	var tables []*Table
	for line := range strings.Lines(releases) {
		list := func(name string) Shape {
			_, rest, _ := strings.Cut(strings.TrimSpace(line), " "+name+":")
			reference, _, _ := strings.Cut(rest, " ")
			return file.shape(reference)
		}
		version, _, _ := strings.Cut(line, " ")
		tables = append(tables, &Table{
			Release: version, Exact: strings.Contains(line, " tested:true"),
			Root: list("root"), Plugins: list("plugins"), Providers: list("providers"), Rules: list("rules"),
			Sensitive: list("sensitive"), Searches: list("searches"),
		})
	}
	return tables
}

func (f *shapeFile) shape(reference string) Shape {
	if reference == "" || reference[0] > '9' {
		return f.bare[reference].Shape()
	}
	number, _ := strconv.Atoi(reference)
	return Shape{file: f, number: number}
}

// lineAt returns the number of the line that holds an offset, and all the text after that number.
func (f *shapeFile) lineAt(offset int) (number int, rest string) {
	digits, rest, _ := strings.Cut(f.text[strings.LastIndexByte(f.text[:offset], '\n')+1:], " ")
	number, _ = strconv.Atoi(digits)
	return number, rest
}

func (f *shapeFile) node(number int) *Node {
	if n := f.decoded[number].Load(); n != nil {
		return n
	}
	// A check needs a fiftieth of the lines, and finding each costs less than indexing them all.
	_, line := f.lineAt(sort.Search(len(f.text), func(offset int) bool { found, _ := f.lineAt(offset); return found >= number }))
	line, _, _ = strings.Cut(line, "\n")
	kind, words, _ := strings.Cut(line, " ")
	n := NewNode(Kind(kind))
	if n.Kind == Object {
		n.Keys = make([]Key, 0, strings.Count(line, " "))
	}
	for word := range strings.SplitSeq(words, " ") {
		f.decodeWord(n, word)
	}
	f.decoded[number].Store(n)
	return n
}

func (f *shapeFile) decodeWord(n *Node, word string) {
	switch name, value, _ := strings.Cut(word, ":"); {
	case n.Kind == Enum:
		n.Choices = append(n.Choices, decodeScalar(word))
	case n.Kind == Either:
		n.Branches = append(n.Branches, f.shape(word))
	case name == "*":
		n.Others = f.shape(value)
	case n.Kind == Object:
		value, required := strings.CutSuffix(value, "!")
		value, unprinted := strings.CutSuffix(value, "~")
		name, _ = url.QueryUnescape(name)
		n.Keys = append(n.Keys, Key{name, required, unprinted, f.shape(value)})
	default:
		for _, b := range n.Bounds.Each() {
			if b.Name == name {
				*b.Value, _ = strconv.ParseFloat(value, 64)
			}
		}
	}
}

func decodeScalar(word string) Value {
	switch word[0] {
	case '"':
		text, _ := url.QueryUnescape(word[1 : len(word)-1])
		return text
	case 't', 'f':
		return word == "true"
	case 'n':
		return nil
	}
	number, _ := strconv.ParseFloat(word, 64)
	return number
}
