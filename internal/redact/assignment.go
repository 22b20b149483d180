package redact

import (
	"slices"
	"strings"
)

// longestName bounds how far back a name is read.
const longestName = 48

// assignment finds the secret in name=value, name: value and their quoted forms.
func assignment(s string, at int) span {
	name := nameBefore(s, at)
	level := secrecyOf(name)
	if level == public {
		return span{}
	}
	from := at + 1
	switch operator := s[at:min(at+2, len(s))]; operator {
	case "==", "::":
		return span{}
	case ":=", "=>":
		from++
	}
	if strings.HasPrefix(s[from:], "** ") { // Markdown's **Password:** value
		from += len("**")
	}
	v := valueAt(s, skip(s, from, isBlank))
	if strings.HasSuffix(strings.ToLower(name), "cookie") && !v.quoted && strings.Contains(v.in(s), "=") {
		return span{v.start, skip(s, v.start, func(c byte) bool { return c >= ' ' && !isQuote(c) && c != '\\' })}
	}
	tight := s[at] == '=' && v.start == at+1
	if !level.covers(v.in(s)) || !v.quoted && (isCode(s, v, tight) || !tight && !standsOut(s, name, v)) {
		return span{}
	}
	return v.whole(s)
}

// nameBefore returns the name that ends before s[at], past any quotes and spaces.
func nameBefore(s string, at int) string {
	s = s[max(at-longestName, 0):at]
	end := skipBack(s, len(s), func(c byte) bool { return isBlank(c) || isQuote(c) || c == '\\' || c == ']' || c == '*' })
	name := s[skipBack(s, end, func(c byte) bool { return isDotted(c) || c >= 0x80 }):end]
	if before := s[:end-len(name)]; strings.HasSuffix(before, "/") {
		return "" // the file in "/etc/passwd: not found"
	} else if strings.EqualFold(name, "key") && strings.HasSuffix(before, " ") {
		return s[skipBack(s, len(before)-1, isLetter):end] // "API key"
	}
	return name
}

// value is what follows a name, without its quotes. Of a bare value only a sample is read
// at first, or each name in a long chain would read to the chain's end.
type value struct {
	span
	quoted  bool // or otherwise plainly a literal
	sampled bool
}

func bareAt(s string, start int) value {
	return value{span: span{start, bareEnd(s[:min(start+sample, len(s))], start)}, sampled: true}
}

func (v value) whole(s string) span {
	if v.sampled {
		return span{v.start, bareEnd(s, v.start)}
	}
	return v.span
}

func (v value) in(s string) string { return s[v.start:v.end] }

// valueAt reads a quoted or bare value. An HTTP scheme such as "Basic" is left out of it.
func valueAt(s string, at int) value {
	v, ok := quotedAt(s, at)
	if !ok {
		v = bareAt(s, skip(s, at, func(c byte) bool { return isQuote(c) || c == '\\' }))
	}
	for _, scheme := range [...]string{"bearer ", "basic ", "token ", "apikey ", "negotiate "} {
		if from := v.start + len(scheme); from < len(s) && strings.EqualFold(s[v.start:from], scheme) {
			credentials := bareAt(s, from)
			credentials.quoted = v.quoted || len(credentials.in(s)) >= 12
			return credentials
		}
	}
	return v
}

// quotedAt reads a value in quotes, which may themselves be escaped, on one line.
func quotedAt(s string, at int) (value, bool) {
	open := skip(s, at, func(c byte) bool { return c == '\\' })
	if open == len(s) || !isQuote(s[open]) {
		return value{}, false
	}
	quote, start := s[at:open+1], open+1
	if start == len(s) || strings.IndexByte(" ),;\r\n", s[start]) >= 0 { // the end of a prompt: input("Password: ")
		return value{span: span{start, start}, quoted: true}, true
	}
	for i := start; i < len(s) && s[i] != '\n'; i++ {
		if strings.HasPrefix(s[i:], quote) {
			return value{span: span{start, i}, quoted: true}, true
		}
		if s[i] == '\\' {
			i++
		}
	}
	return value{}, false
}

// bareEnd returns the end of an unquoted value: a space, a quote, or the next name=value.
func bareEnd(s string, start int) int {
	if strings.HasPrefix(s[start:], marker) {
		return start
	}
	end := start
	for ; end < len(s) && s[end] > ' ' && !isQuote(s[end]); end++ {
		c, rest := s[end], s[end+1:min(end+longestName, len(s))]
		if (c == '&' || c == ';' || c == ',') && strings.HasPrefix(rest[skip(rest, 0, isDotted):], "=") ||
			c == '\\' && (strings.HasPrefix(rest, "n") || strings.HasPrefix(rest, `"`)) || c == '<' && strings.HasPrefix(rest, "/") || c >= 0xe2 && c <= 0xef {
			break // the last are Chinese text and wide punctuation, which need no space before them
		}
	}
	closers := ",;.)]"
	if !strings.Contains(s[start:end], "{") {
		closers += "}"
	}
	return start + len(strings.TrimRight(s[start:end], closers))
}

var keywords = []string{"true", "false", "null", "nil", "none", "undefined", "string", "str", "required", "optional", "yes", "no", "new", "await"}

// isCode reports whether a bare value is an expression, a variable or a type.
func isCode(s string, v value, tight bool) bool {
	text, next := v.in(s), s[v.end:]
	name := text[:skip(text, 0, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' })]
	if len(name) < len(text) && text[len(name)] != ']' {
		call := text[skip(text, 0, isDotted):]
		return (strings.HasPrefix(call, "(") || strings.HasPrefix(call, "[")) && !looksSecret(call) || text == "{" || text == "|"
	}
	return slices.Contains(keywords, strings.ToLower(name)) || len(name) < 24 && strings.HasPrefix(next, ")") ||
		strings.Contains(name, ".") && (!tight || secrecyOf(name) != public) ||
		secrecyOf(name) != public && (strings.HasPrefix(next, ",") || strings.HasPrefix(next, ";") || strings.Contains(name, "_"))
}

// standsOut reports whether a bare value after ": " or " = " is a setting, not the next
// word of a sentence: it looks like a password, or it is all that is left of its line.
func standsOut(s, name string, v value) bool {
	rest := s[skip(s, v.end, isBlank):]
	endsLine := rest == "" || rest[0] == '\n' || rest[0] == '\r'
	return looksSecret(v.in(s)) || has(v.in(s), isAlphanumeric) && (endsLine && !strings.EqualFold(name, v.in(s)) || !all(name, isASCII))
}
