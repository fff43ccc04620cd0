package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/titanous/json5"
)

// Value is a decoded value: nil, bool, float64, string, []Value or map[string]Value.
type Value = any

// Decode returns the node's value. titanous/json5 misreads some comments,
// escapes and numbers, so it is given a normalised text and never the user's.
func (n *Node) Decode() Value { return decode(n.appendNormal(nil)) }

func decode(normal []byte) Value {
	var v Value
	// The parser has accepted the text, and fuzzing shows that its normal form decodes.
	_ = json5.Unmarshal(normal, &v)
	return v
}

// AsString returns the value of a string, and "" for any other kind.
func (n *Node) AsString() string {
	if n.Kind() != String {
		return ""
	}
	return unquote(n.File.Text[n.Start+1 : n.End-1])
}

// AsNumber returns the value of a number.
func (n *Node) AsNumber() (float64, bool) {
	if n.Kind() != Number {
		return 0, false
	}
	digits := strings.TrimLeft(n.Text(), "+-")
	if strings.ContainsAny(digits, "xX") {
		digits += "p0" // Go reads a hexadecimal number only with an exponent
	}
	value, _ := strconv.ParseFloat(digits, 64) // too large gives Inf, as in JavaScript
	if n.Text()[0] == '-' && value != 0 {
		value = -value
	}
	return value, true
}

// IsTrue reports whether the value is the boolean true.
func (n *Node) IsTrue() bool { return n.Kind() == Bool && n.Text() == "true" }

// unquote decodes the inside of a string, or an unquoted key.
func unquote(raw string) string {
	if !strings.Contains(raw, `\`) && utf8.ValidString(raw) {
		return raw
	}
	s, _ := decode(appendQuoted(nil, raw, true)).(string)
	return s
}

func (n *Node) appendNormal(out []byte) []byte {
	switch n.kind {
	case Object:
		out = append(out, '{')
		for _, m := range n.members {
			out = append(appendQuoted(out, m.Key, false), ':')
			out = append(m.Value.appendNormal(out), ',')
		}
		return append(out, '}')
	case Array:
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendNormal(out), ',')
		}
		return append(out, ']')
	case String:
		return appendQuoted(out, n.File.Text[n.Start+1:n.End-1], true)
	case Number:
		value, _ := n.AsNumber()
		return append(out, strings.Replace(strings.TrimPrefix(strconv.FormatFloat(value, 'f', -1, 64), "+"), "Inf", "Infinity", 1)...)
	default:
		return append(out, n.Text()...)
	}
}

// appendQuoted writes text as a JSON string. If escaped, text holds JSON5 escapes.
func appendQuoted(out []byte, text string, escaped bool) []byte {
	out = append(out, '"')
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		text = text[size:]
		if r == '\\' && escaped {
			r, size = utf8.DecodeRuneInString(text)
			switch text = text[size:]; {
			case strings.ContainsRune("bfnrtu", r):
				out = append(out, '\\', byte(r))
				continue
			case r == 'x':
				out = append(out, `\u00`...)
				continue
			case isLineEnd(r):
				if r == '\r' {
					text = strings.TrimPrefix(text, "\n")
				}
				continue
			case r == '0':
				r = 0
			case r == 'v':
				r = '\v'
			}
		}
		if r < ' ' || r == '"' || r == '\\' {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
