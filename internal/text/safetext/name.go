package safetext

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/retrylint/retrylint/internal/js"
)

// Name is a name from a user's file, such as an account's id or a model's. It compares by the real name,
// and hides what could be a token whenever it is printed or marshalled. In JSON, tag it omitzero, not omitempty.
type Name struct{ actual, shown string }

// KeyName returns the name of an agent or another key, which prints as [Key] does.
func KeyName(actual string) Name { return Name{actual, Key(actual)} }

// ModelName returns the name of a provider or a provider/model, which prints as [Model] does.
func ModelName(actual string) Name { return Name{actual, Model(actual)} }

// NameShownAs returns a name whose safe form the caller has worked out.
func NameShownAs(actual, shown string) Name { return Name{actual, shown} }

// Real returns the name as it is. Use it to look things up, never to print.
func (n Name) Real() string { return n.actual }

// String returns the name, safe to print.
func (n Name) String() string { return n.shown }

// GoString keeps the real name out of %#v.
func (n Name) GoString() string { return n.shown }

// MarshalText makes the name a plain, safe string in JSON.
func (n Name) MarshalText() ([]byte, error) { return []byte(n.shown), nil }

// Shown returns the names, safe to print.
func Shown(names []Name) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = name.shown
	}
	return shown
}

// Model returns a provider or a provider/model, less any part that could be a token.
// Such a part gets a short digest, as a simulation must still tell the names apart.
func Model(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if holdsToken(part) {
			digest := sha256.Sum256([]byte(part))
			parts[i] = fmt.Sprintf("%s%x", Hidden, digest[:3])
		}
	}
	return Escape(strings.Join(parts, "/"))
}

// holdsToken is more lenient than [looksSecret]: a real name such as
// ft:gpt-4o-2024-08-06:acme::AbCd1234 is as long as a token, but is made of short pieces.
func holdsToken(part string) bool {
	const shortestBotID, shortestRun = 6, 16
	id, _, hasColon := strings.Cut(part, ":")
	isRandom := func(piece string) bool {
		return len(piece) >= shortestRun && (strings.ContainsFunc(piece, unicode.IsDigit) || piece[1:] != strings.ToLower(piece[1:]))
	}
	return hasColon && len(id) >= shortestBotID && js.IsDigits(id) || slices.ContainsFunc(strings.FieldsFunc(part, unicode.IsPunct), isRandom)
}
