// Bot sends one Telegram message under the documented retry policy.
package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/telegram"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: bot API_URL CHAT_ID TEXT")
	}
	if err := send(context.Background(), os.Args[1], url.Values{"chat_id": {os.Args[2]}, "text": {os.Args[3]}}); err != nil {
		log.Fatal(err)
	}
}

func send(ctx context.Context, api string, form url.Values) error {
	r := telegram.NewRetrier(telegram.DefaultPolicy())
	r.AtMostOnce = true // never risk posting twice
	r.OnEvent = func(e retry.Event) { log.Println(e.Attempt, e.Decision, e.Verdict.Reason, e.Wait) }

	req, err := http.NewRequestWithContext(ctx, http.MethodPost, api+"/sendMessage", strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := telegram.Send(r, http.DefaultClient, req)
	if errors.Is(err, retry.ErrUnsafe) {
		log.Println("the message may have been posted")
	}
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
