package safetext

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/retrylint/retrylint/internal/js"
)

// identifiesPerson reports whether text is, or has between its colons, a phone number or the id of a user or a chat.
func identifiesPerson(text string) bool {
	const shortestNumber, shortestSlackID = 6, 9
	isID := func(part string) bool {
		digits := strings.Map(func(r rune) rune {
			if strings.ContainsRune("+-() ", r) {
				return -1
			}
			return r
		}, part)
		isSlack := len(part) >= shortestSlackID && strings.ContainsRune("CDGUW", rune(part[0])) &&
			strings.ContainsFunc(part, unicode.IsDigit) && strings.Trim(part, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == ""
		return len(digits) >= shortestNumber && js.IsDigits(digits) || isSlack
	}
	isHandle := len(text) > 1 && (text[0] == '@' || text[0] == '!') && !strings.Contains(text, "/") // with a slash it is an npm package
	return isHandle || slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == '@' || r == '/' }), isID)
}

// IsPlain reports whether a value is a short name, path or address with no token and no person in it.
// A model's name may be as long and as mixed as a token, and is judged by its pieces.
func IsPlain(text string, isModel bool) bool {
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return true
	}
	const longest = 100
	isSecret := func(part string) bool {
		if host, port, _ := strings.Cut(part, ":"); js.IsDigits(port) {
			part = host
		}
		return holdsToken(part) || !isModel && (looksSecret(part) || strings.Count(part, ":") > 1)
	}
	isPersonal := identifiesPerson(text) || strings.Contains(text, "/home/") || strings.Contains(text, "Users")
	isSentence := strings.Contains(text, " ") && (namesSecret(text) || strings.Count(text, " ") > 3)
	hasOddVariable := strings.Contains(text, "${") && strings.Contains(text, ":")
	return len(text) <= longest && !isPersonal && !isSentence && !strings.ContainsAny(text, "@?=\n") && !hasOddVariable &&
		!slices.ContainsFunc(strings.Split(text, "/"), isSecret)
}

// IsVariable reports whether text is a ${NAME} and nothing more.
func IsVariable(text string) bool {
	name, opens := strings.CutPrefix(text, "${")
	name, closes := strings.CutSuffix(name, "}")
	return opens && closes && consistsOf(name, func(r rune) bool { return isCapitalOrUnderscore(r) || unicode.IsDigit(r) }) &&
		!holdsToken(name)
}
