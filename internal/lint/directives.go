package lint

import (
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

const directivePrefix = "retrylint-"

// directive is a comment such as "// retrylint-disable-next-line slow-send -- why".
type directive struct {
	span  syntax.Span
	verb  string
	rules []string
}

// How many lines down each verb acts.
var directiveVerbs = map[string]int{"disable": wholeFile, "disable-line": 0, "disable-next-line": 1}

const wholeFile = -1

type silence struct {
	file *syntax.File
	line int // or wholeFile
	rule string
}

type directives struct {
	all      []directive
	main     *syntax.File
	silenced map[silence]bool
}

func readDirectives(files []*syntax.File) directives {
	ds := directives{main: files[0], silenced: map[silence]bool{}}
	for _, f := range files {
		for _, comment := range f.Comments {
			text, found := strings.CutPrefix(strings.Trim(comment.Text(), "/* \t\r\n"), directivePrefix)
			text, _, _ = strings.Cut(text, " --")
			if !found || !strings.HasPrefix(text, "dis") {
				continue
			}
			words := strings.Fields(strings.ReplaceAll(text, ",", " "))
			ds.add(directive{span: comment, verb: words[0], rules: words[1:]})
		}
	}
	return ds
}

func (ds *directives) add(d directive) {
	ds.all = append(ds.all, d)
	line, known := directiveVerbs[d.verb]
	if line != wholeFile {
		line += d.span.File.Position(d.span.End).Line
	}
	for _, rule := range d.rules {
		if known {
			ds.silenced[silence{d.span.File, line, rule}] = true
		}
	}
}

// silences lets a whole-file directive in the main config cover its includes too.
func (ds directives) silences(f Finding) bool {
	file := f.Span.File
	return len(ds.silenced) > 0 && (ds.silenced[silence{ds.main, wholeFile, f.Rule()}] || ds.silenced[silence{file, wholeFile, f.Rule()}] ||
		ds.silenced[silence{file, file.Position(f.Span.Start).Line, f.Rule()}])
}

func checkDirectives(p *pass) {
	const form = "write, for example: // retrylint-disable-next-line slow-send -- a reason"
	for _, d := range p.directives.all {
		if _, known := directiveVerbs[d.verb]; !known {
			p.report(at(d.span, nil, "this is not retrylint-disable, -disable-line or -disable-next-line", form))
			continue
		}
		if len(d.rules) == 0 {
			p.report(at(d.span, nil, "this comment names no rule", form))
		}
		for _, name := range d.rules {
			if err := CanDisable(name); err != nil {
				p.report(at(d.span, nil, err.Error(), form))
				break
			}
		}
	}
}
