package manual

import (
	"fmt"
	"strings"
)

// The lines between which a page is kept up to date. The first may hold options before its end.
const (
	BeginMarker = beginOpener + " " + commentEnd
	EndMarker   = "<!-- retrylint:end -->"

	beginOpener, commentEnd = "<!-- retrylint:begin", "-->"
)

// region is the text between two markers.
type region struct {
	start, end int
	line       int // of its first marker
	options    []string
	newline    string
}

// Refresh returns existing with a fresh page between each pair of markers, in
// its own line ends. An empty file gets the markers too; any other must have them.
func Refresh(existing string, page func(options []string) (string, error)) (string, error) {
	if strings.TrimSpace(existing) == "" {
		existing = BeginMarker + "\n" + EndMarker + "\n"
	}
	regions, err := findRegions(existing)
	if err != nil {
		return "", err
	}
	var fresh strings.Builder
	kept := 0
	for _, r := range regions {
		text, err := page(r.options)
		if err != nil {
			return "", fmt.Errorf("the region at line %d: %w", r.line, err)
		}
		// A file has one title.
		if title, rest, _ := strings.Cut(text, "\n"); strings.Contains("\n"+fresh.String()+existing[kept:r.start], "\n# ") {
			if title, isTitle := strings.CutPrefix(title, "# "); isTitle {
				text = "**" + title + "**\n" + rest
			}
		}
		text = "<!-- Written by `retrylint docs`. Changes between these markers are overwritten. -->\n\n" + strings.TrimSpace(text) + "\n\n"
		fresh.WriteString(existing[kept:r.start] + strings.ReplaceAll(text, "\n", r.newline))
		kept = r.end
	}
	return fresh.String() + existing[kept:], nil
}

func findRegions(text string) (regions []region, err error) {
	offset, number, open, fenced := 0, 0, false, false
	for line := range strings.Lines(text) {
		number++
		trimmed := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		options, begins := beginOptions(trimmed)
		switch {
		case !open && (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")):
			fenced = !fenced // markers in an example are not ours
		case fenced:
		case begins && open, trimmed == EndMarker && !open:
			return nil, fmt.Errorf("the marker at line %d is out of turn: each %s needs one %s after it", number, BeginMarker, EndMarker)
		case begins:
			open = true
			regions = append(regions, region{start: offset + len(line), line: number, options: options, newline: lineEnd(line)})
		case trimmed == EndMarker:
			open, regions[len(regions)-1].end = false, offset
		}
		offset += len(line)
	}
	switch {
	case open:
		return nil, fmt.Errorf("the region at line %d has no %s", regions[len(regions)-1].line, EndMarker)
	case len(regions) == 0:
		return nil, fmt.Errorf("it has no marked region, so it is left alone: add the lines %s and %s where the text belongs", BeginMarker,
			EndMarker)
	}
	return regions, nil
}

func beginOptions(line string) (options []string, isMarker bool) {
	rest, opens := strings.CutPrefix(line, beginOpener+" ")
	rest, closes := strings.CutSuffix(rest, commentEnd)
	return strings.Fields(rest), opens && closes
}

func lineEnd(line string) string {
	if strings.HasSuffix(line, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
