package lsp

import (
	"strings"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/whatif"
)

// card is the text of a hover.
type card struct {
	markup markupKind
	remark string // on how the release was chosen
	parts  []string
}

func (c *card) say(sentence string) {
	if c.markup == markdown {
		sentence = page.Plain.On(sentence).Markdown()
	}
	c.parts = append(c.parts, sentence)
}

// table is set as code, since few editors align a Markdown table. Each row starts with words of our own.
func (c *card) table(write func(page.Page)) {
	var text strings.Builder
	write(page.Terminal(&text, paint.Palette{}))
	if c.markup == markdown {
		c.parts = append(c.parts, "```text\n"+text.String()+"```")
	} else {
		c.parts = append(c.parts, strings.TrimSpace(text.String()))
	}
}

func (c *card) subject(s whatif.Subject) {
	for _, notice := range s.Warnings {
		c.say("Note: " + notice.Text + ".")
	}
	s.OpenClaw.Remark = c.remark
	c.say(s.OpenClaw.String() + ".")
}
