package redact

import "strings"

// contextRules find secrets of no fixed shape by what stands around them.
func contextRules() []rule {
	return []rule{
		{"://", urlPassword},
		{"Bearer ", bearer}, {"bearer ", bearer}, {"BEARER ", bearer},
		{" --", flagValue}, {" -u ", userFlag},
		{"</", element},
		{" is ", statement(" is ")}, {"是", statement("是")}, {"为", statement("为")}, {"：", statement("：")},
	}
}

// urlPassword finds the password in scheme://user:password@host, which may itself hold an "@".
func urlPassword(s string, at int) span {
	start := at + len("://")
	end := skip(s, start, func(c byte) bool { return c > ' ' && c != '/' && !isQuote(c) })
	user, _, _ := strings.Cut(s[start:end], ":")
	secret := span{start + len(user) + 1, start + strings.LastIndexByte(s[start:end], '@')}
	if secret.end <= secret.start || isPlaceholder(s[secret.start:secret.end]) {
		return span{}
	}
	// In host:8080?to=a@b.com, what follows the colon is a port.
	if port := skip(s, secret.start, isDigit); port > secret.start && strings.IndexByte("?#,", s[port]) >= 0 || strings.Contains(user, "?") {
		return span{}
	}
	return secret
}

func bearer(s string, at int) span {
	start := at + len("Bearer ")
	end := skip(s, start, func(c byte) bool { return isBase64(c) || isDotted(c) || c == '~' })
	token := strings.TrimRight(s[start:end], ".")
	if !startsWord(s, at) || isPlaceholder(token) || !looksSecret(token) && len(token) < 20 {
		return span{}
	}
	return span{start, start + len(token)}
}

// flagValue finds the secret in "--password value".
func flagValue(s string, at int) span {
	end := skip(s, at+1, isBase64URL)
	level := secrecyOf(s[at:end])
	if level == public || !strings.HasPrefix(s[end:], " ") {
		return span{}
	}
	v := valueAt(s, end+1)
	if text := v.in(s); !level.covers(text) || !v.quoted && (text[0] == '-' || !looksSecret(text)) {
		return span{}
	}
	return v.whole(s)
}

// userFlag finds the password in "curl -u user:password".
func userFlag(s string, at int) span {
	v := valueAt(s, at+len(" -u "))
	user, password, _ := strings.Cut(v.in(s), ":")
	if isPlaceholder(password) || !strings.Contains(s[max(at-2*sample, 0):at], "curl") || strings.HasPrefix(password, "[REDACTED") {
		return span{}
	}
	return span{v.start + len(user) + 1, v.whole(s).end}
}

// element finds the secret in <password>value</password>, from the closing tag.
func element(s string, at int) span {
	name := s[at+len("</") : skip(s, at+len("</"), isDotted)]
	level := secrecyOf(name)
	if level == public {
		return span{}
	}
	start := skipBack(s, at, func(c byte) bool { return c != '>' && c != '<' })
	if !strings.HasSuffix(s[:start], "<"+name+">") || !level.covers(s[start:at]) {
		return span{}
	}
	return span{start, at}
}

// statement finds the secret in a sentence such as "the password is hunter2".
func statement(verb string) func(string, int) span {
	return func(s string, at int) span {
		name := nameBefore(s, at)
		if secrecyOf(name) == public {
			return span{}
		}
		v := valueAt(s, skip(s, at+len(verb), isBlank))
		if text := v.in(s); !secrecyOf(name).covers(text) || !looksSecret(text) && (len(text) < 6 || !all(text, isDigit)) {
			return span{}
		}
		return v.whole(s)
	}
}
