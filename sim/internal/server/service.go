// Package server is the scripted side of a simulation: it turns a script's
// answers into real responses and errors, and keeps each run's place in the script.
package server

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/retry/telegram"
)

// Service is a style of answering.
type Service int

// The services.
const (
	Telegram Service = iota
	Discord
	Models
)

// Response is the HTTP response for a failing status.
func (s Service) Response(a fault.Answer, now time.Time) *http.Response {
	header := http.Header{}
	for name, value := range a.Headers {
		if seconds, ok := fault.DateOffset(value); ok {
			value = now.Add(time.Duration(seconds) * time.Second).Format(http.TimeFormat)
		}
		header.Set(name, value)
	}
	return &http.Response{StatusCode: a.Status, Header: header, Body: io.NopCloser(strings.NewReader(s.body(a)))}
}

func (s Service) body(a fault.Answer) string {
	switch {
	case a.HTML:
		return "<html></html>"
	case a.Kind == fault.ParseError:
		return `{"description":"Bad Request: can't parse entities"}`
	case a.Seconds == nil:
		return "{}"
	case s == Telegram:
		return fmt.Sprintf(`{"parameters":{"retry_after":%s}}`, human.Number(*a.Seconds))
	}
	return fmt.Sprintf(`{"retry_after":%s}`, human.Number(*a.Seconds))
}

// WithHint adds a hint where the service puts it.
func (s Service) WithHint(a fault.Answer, seconds int64) fault.Answer {
	option, value := fault.BodyHint, strconv.FormatInt(seconds, 10)
	if s == Models {
		option = fault.RetryAfterHeader
		headers := map[string]string{option: value}
		maps.Copy(headers, a.Headers)
		a.Headers = headers
	} else {
		a.Seconds = new(float64(seconds))
	}
	a.Label += ":" + option + "=" + value
	return a
}

// documentedCheck reads a response as the service's documentation says to.
func (s Service) documentedCheck(resp *http.Response, now time.Time) error {
	switch s {
	case Telegram:
		resp.Header.Del("Retry-After") // the Bot API documents only the body's hint
		return telegram.CheckResponse(resp)
	case Discord:
		return discord.CheckResponse(resp, now)
	default:
		return stainless.CheckResponse(resp, now)
	}
}
