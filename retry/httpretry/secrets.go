package httpretry

import (
	"net/url"
	"strings"
)

// Runs of a URL's letters and digits from this length on are taken for secrets. Discord's ids have at most 20 digits.
const shortestSecret = 24

// withoutURL returns a server's message with *** in the place of u's path, and of each part of u that may be a token:
// a long run of letters and digits, or one that follows a colon, as in Telegram's.
func withoutURL(message string, u *url.URL) string {
	const hidden = "***"
	if len(u.Path) > len("/") {
		message = strings.ReplaceAll(message, u.Path, hidden)
	}
	for _, part := range [...]string{u.Path, u.RawQuery} {
		for run := range strings.FieldsFuncSeq(part, endsRun) {
			if _, secret, _ := strings.Cut(run, ":"); len(secret) >= len(hidden) {
				message = strings.ReplaceAll(message, secret, hidden)
			} else if len(run) >= shortestSecret {
				message = strings.ReplaceAll(message, run, hidden)
			}
		}
	}
	return message
}

func endsRun(r rune) bool { return strings.ContainsRune("/&=%+.,;", r) }
