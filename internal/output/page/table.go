package page

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Table is rows of cells under headings. A column whose cells are all empty is left out.
type Table struct {
	Headings []string
	// Spare lists the columns that a narrow terminal does without, the first to go first.
	Spare []int
	rows  []row
}

// row is cells, or a line across all the columns.
type row struct {
	cells  []Text
	across Text
}

// NewTable returns a table with no rows.
func NewTable(headings ...string) *Table { return &Table{Headings: headings} }

// Add appends a row. It may have fewer cells than there are columns.
func (t *Table) Add(cells ...Text) {
	t.rows = append(t.rows, row{cells: append(slices.Clip(cells), make([]Text, len(t.Headings)-len(cells))...)})
}

// AddWords appends a row of plain cells.
func (t *Table) AddWords(words ...string) {
	cells := make([]Text, len(words))
	for i, text := range words {
		cells[i] = Plain.On(text)
	}
	t.Add(cells...)
}

// AddAcross appends a line that runs across the columns. Markdown has it below the table.
func (t *Table) AddAcross(text Text) { t.rows = append(t.rows, row{across: text}) }

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// usedColumns returns the columns that have something in them; all, if there are no rows.
func (t *Table) usedColumns() (columns []int) {
	for c := range t.Headings {
		if len(t.rows) == 0 || slices.ContainsFunc(t.rows, func(r row) bool { return r.cells != nil && len(r.cells[c]) > 0 }) {
			columns = append(columns, c)
		}
	}
	return columns
}

// Table writes t. In a terminal that is too narrow, the last column wraps and the spare ones go;
// if that is not enough, each row becomes an entry of a list.
func (p Page) Table(t *Table) {
	columns := t.usedColumns()
	if len(columns) == 0 {
		return
	}
	if p.isMarkdown {
		p.markdownTable(t, columns)
		return
	}
	const ampleRoom, leastRoom = 36, 22
	widths := t.widths()
	for _, spare := range t.Spare {
		if !p.fits(widths, columns, ampleRoom) {
			columns = slices.DeleteFunc(columns, func(c int) bool { return c == spare })
		}
	}
	if !p.fits(widths, columns, leastRoom) {
		p.rowsAsList(t, columns)
		return
	}
	headings := make([]Text, len(t.Headings))
	for c, heading := range t.Headings {
		headings[c] = Faint.On(heading)
	}
	last := columns[len(columns)-1]
	for _, r := range append([]row{{cells: headings}}, t.rows...) {
		if r.cells == nil {
			p.Line(r.across)
			continue
		}
		var lead strings.Builder
		for _, c := range columns[:len(columns)-1] {
			lead.WriteString(pad(r.cells[c].Painted(p.ink), widths[c]) + columnGap)
		}
		if line := r.cells[last].Painted(p.ink); strings.TrimSpace(lead.String()+line) != "" {
			p.hang(lead.String(), line)
		}
	}
}

const columnGap = "  "

func (t *Table) widths() []int {
	const widest = 60 // one long cell must not widen every row
	widths := make([]int, len(t.Headings))
	for c, heading := range t.Headings {
		widths[c] = ansi.StringWidth(heading)
		for _, r := range t.rows {
			if r.cells != nil {
				widths[c] = max(widths[c], min(widest, ansi.StringWidth(r.cells[c].String())))
			}
		}
	}
	return widths
}

// fits reports whether the columns leave the last of them its width, or at least lastRoom cells to wrap in.
func (p Page) fits(widths, columns []int, lastRoom int) bool {
	needed := min(lastRoom, widths[columns[len(columns)-1]])
	for _, c := range columns[:len(columns)-1] {
		needed += widths[c] + len(columnGap)
	}
	return needed <= p.room()
}

func (p Page) rowsAsList(t *Table, columns []int) {
	for _, r := range t.rows {
		if r.cells == nil {
			p.Line(r.across)
			continue
		}
		var details []Text
		for _, c := range columns[1:] {
			if len(r.cells[c]) > 0 {
				details = append(details, Join(" ", Faint.On(t.Headings[c]), r.cells[c]))
			}
		}
		p.Bullet(Join(": ", r.cells[columns[0]], Join("; ", details...)))
	}
}

func (p Page) markdownTable(t *Table, columns []int) {
	line := func(cell func(column int) Text) string {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = cell(c).Markdown()
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	lines := []string{line(func(c int) Text { return Plain.On(t.Headings[c]) }), strings.Repeat("|---", len(columns)) + "|"}
	var below []Text
	for _, r := range t.rows {
		if r.cells == nil {
			below = append(below, r.across)
		} else {
			lines = append(lines, line(func(c int) Text { return r.cells[c] }))
		}
	}
	p.Raw(strings.Join(lines, "\n"))
	p.Line(Join(" ", below...))
}
