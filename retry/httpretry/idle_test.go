package httpretry_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/telegram"
)

// The server closes each connection as its second request arrives, which is how a client meets an idle timeout at the worst moment.
func TestOnlyWhatIsSafeToRepeatSurvivesAClosedConnection(t *testing.T) {
	type sender func(base http.RoundTripper, req *http.Request) (*http.Response, error)
	over := func(base http.RoundTripper) *http.Client { return &http.Client{Transport: base} }
	ways := map[string][]sender{
		"telegram": {
			func(base http.RoundTripper, req *http.Request) (*http.Response, error) {
				return telegram.Send(telegram.Recommended(), over(base), req)
			},
			func(base http.RoundTripper, req *http.Request) (*http.Response, error) {
				return telegram.NewTransport(telegram.Recommended(), base).RoundTrip(req)
			},
		},
		"discord": {
			func(base http.RoundTripper, req *http.Request) (*http.Response, error) {
				return discord.Send(discord.Recommended(), over(base), req)
			},
			func(base http.RoundTripper, req *http.Request) (*http.Response, error) {
				return discord.NewTransport(discord.Recommended(), base).RoundTrip(req)
			},
		},
		"any": {
			func(base http.RoundTripper, req *http.Request) (*http.Response, error) {
				return httpretry.Send(atMostOnce(), over(base), req, check)
			},
			func(base http.RoundTripper, req *http.Request) (*http.Response, error) {
				return (&httpretry.Transport{Retrier: atMostOnce(), Base: base}).RoundTrip(req)
			},
		},
	}
	for line, isRepeated := range map[string]bool{
		"telegram GET /":                            true,
		"telegram GET /bot1:A/getMe":                true,
		"telegram POST /bot1:A/test/GETUPDATES":     true,
		"telegram GET /file/bot1:A/photos/1.jpg":    true,
		"telegram GET /bot1:A/sendMessage?text=hi":  false,
		"telegram GET /proxy/bot1:A/test/sendDice/": false,
		"telegram GET /sendMessage":                 false,
		"telegram POST /bot1:A/sendMessage keyed":   false,
		"discord GET /api/v10/users/@me":            true,
		"discord PUT /api/v10/channels/1/pins/2":    true,
		"discord POST /api/v10/channels/1/messages": false,
		"discord POST /api/v10/webhooks/1/a keyed":  false,
		"any GET /a":        true,
		"any DELETE /a":     true,
		"any POST /a keyed": true,
		"any PATCH /a":      false,
	} {
		words := strings.Fields(line)
		for i, send := range ways[words[0]] {
			t.Run(fmt.Sprint(line, " ", i), func(t *testing.T) {
				t.Parallel()
				var arrivals atomic.Int32
				address := "http://" + listen(t, func(conn *net.TCPConn) {
					requests := bufio.NewReader(conn)
					for _, answer := range []string{"HTTP/1.1 204 No Content\r\n\r\n", ""} {
						if _, err := http.ReadRequest(requests); err == nil {
							arrivals.Add(1)
							_, _ = io.WriteString(conn, answer)
						}
					}
				})
				base := &http.Transport{}
				defer base.CloseIdleConnections()
				if err := closed(base.RoundTrip(request(t, http.MethodGet, address, nil))); err != nil {
					t.Fatal(err)
				}
				req := request(t, words[1], address+words[2], nil)
				if len(words) > 3 {
					req.Header.Set("Idempotency-Key", "1")
				}
				err := closed(send(base, req))
				if isRepeated && err != nil || !isRepeated && (!errors.Is(err, retry.ErrUnsafe) || arrivals.Load() != 2) {
					t.Errorf("it arrived %d times; error %v", arrivals.Load()-1, err)
				}
			})
		}
	}
}
