package manual

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
)

// PictureMark starts each picture, so that a file of someone else's is never overwritten.
const PictureMark = "<!-- Written by `retrylint docs`. Changes are overwritten. -->\n"

// Picture is a timeline drawn as SVG.
type Picture struct{ Path, SVG string }

// Gallery gathers the pictures of one Markdown file.
type Gallery struct {
	// PageDir is the file's folder. Dir is where the next pictures go; with none, there are no pictures.
	PageDir, Dir string
	Pictures     []Picture
}

// timeline writes a simulation's table, below its picture if pictures are wanted.
func (g *Gallery) timeline(p page.Page, name string, s *whatif.Simulation) {
	for part := s; part != nil; part = part.Then {
		part.IsPortable = true
	}
	if g.Dir != "" {
		var svg strings.Builder
		render.TimelineSVG(&svg, name, s)
		p.Raw(fmt.Sprintf("![%s](%s)", page.Plain.On(name).Markdown(), g.link(g.add(name, PictureMark+svg.String()))))
	}
	render.Requests(p, s)
}

func (g *Gallery) add(name, svg string) (path string) {
	const longest = 60
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	stem := strings.Join(slices.Insert(words, 0, "timeline"), "-")
	stem = filepath.Join(g.Dir, stem[:min(len(stem), longest)])
	path = stem + ".svg"
	for n := 2; slices.ContainsFunc(g.Pictures, func(p Picture) bool { return p.Path == path }); n++ {
		path = fmt.Sprintf("%s-%d.svg", stem, n)
	}
	g.Pictures = append(g.Pictures, Picture{path, svg})
	return path
}

func (g *Gallery) link(path string) string {
	page, _ := filepath.Abs(g.PageDir)
	picture, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(page, picture); err == nil {
		path = relative
	}
	return strings.NewReplacer("(", "%28", ")", "%29").Replace((&url.URL{Path: filepath.ToSlash(path)}).String())
}
