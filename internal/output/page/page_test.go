package page_test

import (
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
)

func written(columns int, write func(page.Page)) (terminal, markdown string) {
	var text, marked strings.Builder
	write(page.Terminal(&text, paint.Palette{Columns: columns}))
	write(page.Markdown(&marked))
	return text.String(), marked.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestOneLayoutServesBothMedia(t *testing.T) {
	terminal, markdown := written(32, func(p page.Page) {
		p.Heading(2, page.Plain, "Title")
		p.Line(page.Code.On("a|b"), page.Plain.On(" is *not* \x1b[31mred, and goes on a while"))
		p.Gap()
		p.Gap()
		p.Bullet(page.Code.On("one"))
		p.Bullet(page.Strong.On("two"))
		p.Items(item.Item{Severity: item.Error, Text: "it broke", Repair: "mend it at once", Command: "retrylint check --fix --unsafe-fixes"})
		p.Gap()
	})
	expect(t, terminal, `Title
a|b is *not* \x1b[31mred, and
goes on a while

- one
- two
error: it broke; mend it at once
       retrylint check --fix \
         --unsafe-fixes
`)
	expect(t, markdown, "## Title\n\na\\|b is \\*not\\* \\\\x1b\\[31mred, and goes on a while\n\n- `one`\n- **two**\n"+
		"- **error:** it broke; mend it at once\n\n```sh\nretrylint check --fix --unsafe-fixes\n```\n")
}

func TestTableGivesWayToANarrowTerminal(t *testing.T) {
	table := func(p page.Page) {
		rows := page.NewTable("fault", "empty", "jitter range", "why")
		rows.Spare = []int{2}
		rows.Add(page.Code.On("ECONNREFUSED"), nil, page.Plain.On("360-440 ms"), page.Plain.On("refused, so it is retried after a backoff"))
		p.Table(rows)
	}
	for columns, want := range map[int]string{
		80: "fault         jitter range  why\nECONNREFUSED  360-440 ms    refused, so it is retried after a backoff\n",
		40: "fault         why\nECONNREFUSED  refused, so it is retried\n              after a backoff\n",
		30: "- ECONNREFUSED: why refused,\n  so it is retried after a\n  backoff\n",
	} {
		terminal, markdown := written(columns, table)
		expect(t, terminal, want)
		expect(t, markdown, "| fault | jitter range | why |\n|---|---|---|\n"+
			"| `ECONNREFUSED` | 360-440 ms | refused, so it is retried after a backoff |\n")
	}
}

func TestVerbatimCannotCloseItsFence(t *testing.T) {
	_, markdown := written(0, func(p page.Page) { p.Verbatim("text", "```\n<b>") })
	expect(t, markdown, "````text\n```\n<b>\n````\n")
}

func TestAUnitStaysWithItsNumber(t *testing.T) {
	expect(t, page.Wrap("fails after 90 s.", 15), "fails after\n90 s.")
}
