package safetext

import "strings"

// Command returns a retrylint command line with these arguments, safe to print and to paste into a POSIX shell.
func Command(arguments ...string) string {
	line := "retrylint"
	for _, word := range arguments {
		line += " " + ShellWord(word)
	}
	return Escape(line)
}

// ShellWord quotes a word for a POSIX shell, if it needs that.
func ShellWord(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:=@/+") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
