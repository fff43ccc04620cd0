package tables

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
)

func recoveryRow(t release.Target) []string {
	r := t.Recovery()
	if r == nil {
		return nil
	}
	return []string{retries(r), hints(t), rerun(r)}
}

func retries(r *release.Recovery) string {
	b := r.Backoff
	if b == nil {
		return "Only a short rate limit, after " + waits(r.RateLimitLadderMs)
	}
	text := fmt.Sprintf("%d within %s", b.Retries, human.Spoken(b.WindowMs))
	if b.RateLimitRetries > 0 {
		text += fmt.Sprintf("; for a rate limit %d", b.RateLimitRetries)
	}
	if b.WindowSparesRateLimits {
		text += ", however long they take"
	}
	return text
}

func hints(t release.Target) string {
	reads := func(id channel.ID) bool {
		return provider.WordingsOf(t, string(id), provider.APIOf(id)).Hints != provider.NoHints
	}
	r, anthropic, openAI := t.Recovery(), reads(channel.Anthropic), reads(channel.OpenAI)
	text := "Waited out"
	switch {
	case !anthropic && !openAI:
		return "Ignored"
	case !openAI:
		text = "Anthropic's are waited out, and OpenAI's ignored"
	case !anthropic:
		text = "OpenAI's are waited out, and Anthropic's ignored"
	}
	if r.ShortHintMs > 0 {
		text += ". One over " + human.Spoken(int64(r.ShortHintMs)) + " ends the retries"
	}
	if r.ReadsMaxRetryDelay() {
		text += ". With a fallback, a rate limit's hint over " + human.Spoken(r.Backoff.MaxRetryDelayMs)
		text += " ends the retries, even on the last model"
	}
	return text
}

func rerun(r *release.Recovery) string {
	var text string
	switch r.Rerun {
	case release.NoRerun:
		text = "The turn fails"
	case release.AfterOpenAIError:
		text = "A lone OpenAI model runs once more after a 500 or 502"
	case release.AfterTimeout:
		text = "It runs once more after a timeout, a network fault or a 500"
	}
	if n := len(r.OverloadRerunsMs); n > 0 {
		text += fmt.Sprintf(", and up to %d times if every model was overloaded", n)
	}
	return text
}

func cooldownRow(t release.Target) (cells []string) {
	r := t.Recovery()
	if r == nil {
		return nil
	}
	for _, class := range []release.Class{
		release.RateLimit, release.Timeout, release.ModelNotFound, release.Overloaded, release.Auth, release.Billing,
	} {
		c, cell := r.Cooldown(class), "none"
		if c.Ms > 0 {
			cell = human.Spoken(c.Ms)
		}
		if c.Doubles {
			cell += ", doubling"
		}
		if c.AllModels {
			cell = "**" + cell + "**"
		}
		cells = append(cells, cell)
	}
	return cells
}
