package redact

import "strings"

// secrecy is how surely a name says that its value is a secret.
type secrecy int

const (
	public   secrecy = iota
	possible         // "token" and "cookie" have harmless meanings too
	certain
)

// secrecyOf judges a name, such as DB_PASSWORD or x-api-key, by how it ends:
// max_tokens, token_count and password_file are public.
func secrecyOf(name string) secrecy {
	var buffer [24]byte
	tail := foldTail(buffer[:], name)
	ends := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if n := len(tail) - len(suffix); n >= 0 && string(tail[n:]) == suffix {
				return true
			}
		}
		return false
	}
	switch {
	case ends("key"):
		if ends("apikey", "secretkey", "privatekey", "accesskey", "accountkey", "signingkey", "encryptionkey", "masterkey", "authkey", "subscriptionkey") {
			return certain
		}
	case ends("token"):
		if ends("accesstoken", "authtoken", "refreshtoken", "apitoken", "idtoken", "sessiontoken", "securitytoken", "bearertoken", "secrettoken", "privatetoken", "bottoken") {
			return certain
		}
		if !ends("pagetoken", "nexttoken", "continuationtoken", "paginationtoken", "eostoken", "bostoken", "padtoken", "stoptoken", "origintrialtoken") {
			return possible
		}
	case ends("password", "passwd", "passphrase", "secret", "authorization", "secretkeybase", "dbpass", "密码", "密钥", "口令"):
		return certain
	case ends("pwd", "cookie", "credential", "credentials", "amzsignature", "令牌"), string(tail) == "pass", string(tail) == "auth", string(tail) == "sig", strings.HasSuffix(name, "_PASS"):
		return possible
	}
	return public
}

// foldTail fills the end of buffer with the end of name, in small letters, without separators or digits.
func foldTail(buffer []byte, name string) []byte {
	at := len(buffer)
	for i := len(name) - 1; i >= 0 && at > 0; i-- {
		switch c := name[i]; {
		case isLetter(c):
			at--
			buffer[at] = c | 0x20
		case c >= 0x80:
			at--
			buffer[at] = c
		}
	}
	return buffer[at:]
}

// covers reports whether value, given as data under a name of this secrecy, is a secret.
func (level secrecy) covers(value string) bool {
	return level != public && !isPlaceholder(value) && (level == certain || looksSecret(value) && !isPath(value))
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "/") && longestRun(value, isAlphanumeric) < 16 || strings.Contains(value, `:\`) || strings.HasSuffix(value, ".json")
}

// looksSecret tells a password from a word, a number or a phrase.
func looksSecret(value string) bool {
	return len(value) >= 6 && has(value, isDigit) && has(value, isLetter) && longestRun(value, func(c byte) bool { return c > ' ' && c < 0x80 }) >= 6 ||
		longestRun(value, isAlphanumeric) >= 24 && !strings.HasSuffix(value, "Token")
}

// isPlaceholder reports whether value only stands for a secret: ${KEY}, <password>, YOUR_KEY, ****.
func isPlaceholder(value string) bool {
	if value == "" || value == marker || strings.Trim(value, "*.•…") == "" || len(value) > 2 && strings.Trim(value, "xX") == "" {
		return true
	}
	first, last := value[0], value[len(value)-1]
	isName := !has(value, isLower) || secrecyOf(strings.TrimSuffix(value, "here")) != public
	return first == '<' && last == '>' || (first == '{' || strings.HasPrefix(value, "${")) && last == '}' && !has(value, isQuote) ||
		strings.HasPrefix(value, "$(") || value == "%s" || value == "?" ||
		first == '$' && all(value[1:], isBase64URL) && isName ||
		strings.EqualFold(value[:min(len(value), 4)], "your") && isName && !has(value, isDigit)
}
