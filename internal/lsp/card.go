package lsp

import (
	"cmp"
	"strings"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/whatif"
)

// card is the text of a hover.
type card struct {
	page.Page
	text   strings.Builder
	remark string // on how the release was chosen
}

func newCard(markup markupKind, remark string) *card {
	c := &card{remark: remark}
	if c.Page = page.Terminal(&c.text, paint.Palette{}); markup == markdown {
		c.Page = page.Markdown(&c.text)
	}
	return c
}

func (c *card) say(sentence string) {
	c.Gap()
	c.Say(page.Plain, sentence)
}

// table is set as code, since few editors align a Markdown table.
func (c *card) table(write func(page.Page)) {
	var text strings.Builder
	write(page.Terminal(&text, paint.Palette{}))
	c.Gap()
	c.Verbatim("text", text.String())
}

func (c *card) subject(s whatif.Subject) {
	for _, notice := range s.Warnings {
		c.say("Note: " + notice.Text + ".")
	}
	s.OpenClaw.Remark = cmp.Or(s.OpenClaw.Remark, c.remark)
	c.say(s.OpenClaw.String() + ".")
}
