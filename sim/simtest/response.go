package simtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/sim"
	"github.com/retrylint/retrylint/sim/internal/server"
)

func serviceOf(channel sim.Channel) (service server.Service, success string) {
	switch channel {
	case sim.Telegram, "":
		return server.Telegram, `{"ok":true,"result":{"message_id":1}}`
	case sim.Discord:
		return server.Discord, `{"id":"1"}`
	default:
		return server.Models, `{}`
	}
}

// response is the simulator's, with what a real client expects besides.
func (s *Server) response(answer fault.Answer) *http.Response {
	resp := s.endpoint.Response(answer, time.Now())
	body := s.Success
	if answer.Kind != fault.OK {
		bare, _ := io.ReadAll(resp.Body) // from memory
		body = withEnvelope(s.endpoint.Service, answer, bare)
	}
	resp.Header.Set("Content-Type", "application/json")
	if !json.Valid([]byte(body)) {
		resp.Header.Set("Content-Type", http.DetectContentType([]byte(body)))
	}
	resp.Status = fmt.Sprintf("%d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	resp.Proto, resp.ProtoMajor, resp.ProtoMinor = "HTTP/1.1", 1, 1
	resp.Body, resp.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	return resp
}

// withEnvelope adds the fields by which a bot library knows a failure.
func withEnvelope(service server.Service, answer fault.Answer, bare []byte) string {
	fields := map[string]json.RawMessage{}
	set := func(name, value string) { fields[name] = json.RawMessage(value) }
	text := http.StatusText(answer.Status)
	switch {
	case service == server.Telegram:
		set("ok", "false")
		set("error_code", strconv.Itoa(answer.Status))
		set("description", strconv.Quote(text))
	case service == server.Discord && answer.Status == http.StatusTooManyRequests:
		set("message", strconv.Quote(text))
		set("global", strconv.FormatBool(answer.Global))
	case service == server.Discord:
		set("message", strconv.Quote(fmt.Sprintf("%d: %s", answer.Status, text)))
		set("code", "0")
	}
	if json.Unmarshal(bare, &fields) != nil {
		return string(bare) // an error page
	}
	whole, _ := json.Marshal(fields) // each value is JSON
	return string(whole)
}
