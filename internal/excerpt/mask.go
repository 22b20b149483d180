package excerpt

import "strings"

const (
	masked = "#"
	// codeFamilies start error codes such as ORA-00942 and E0308, where INV-42 is only an id.
	codeFamilies = "E ERR ERROR ORA PLS TNS SQL SQLSTATE CVE TS CS LNK MSB HTTP"
	// numberedNames end in digits that are part of the name.
	numberedNames = "utf sha md int uint float base ipv http s ec x i u f oauth python psycopg sqlite urllib boto"
	calendarWords = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec January February March April June July August September October November December " +
		"Mon Tue Wed Thu Fri Sat Sun Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
	unitWords = "ns us ms s sec second seconds minute minutes hour hours B KB MB GB TB KiB MiB GiB TiB bytes AM PM UTC GMT"
)

// Mask returns line without what differs from one occurrence of an error to the next. Paths
// become <path> and URLs <url>; numbers, times, addresses and ids become #, one for a whole run
// of them. Error codes, statuses and quoted names stay. White space becomes single spaces.
func Mask(line string) string {
	m := masker{out: make([]byte, 0, len(line)), lastMask: -1}
	for line = uncoloured(line); line != ""; {
		size := tokenLen(line)
		if size == 0 {
			m.punctuation(line[0])
			line = line[1:]
			continue
		}
		token := line[:size]
		line = line[size:]
		m.token(token, line)
		m.previous = token
	}
	return strings.TrimSpace(string(m.out))
}

type masker struct {
	out      []byte
	previous string // token
	lastMask int    // where the last # ends in out
}

// tokenLen measures a URL, or a run of word characters with the punctuation inside it.
func tokenLen(s string) (end int) {
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case isWordByte(c), c == '/', c == '\\':
			end = i + 1
		case c == ':' && i > 0 && strings.HasPrefix(s[i:], "://"):
			for i < len(s) && s[i] > ' ' && s[i] < 0x80 && strings.IndexByte(`"'<>)]`, s[i]) < 0 {
				i++
			}
			return len(strings.TrimRight(s[:i], ".,;:"))
		case i > end+1, strings.IndexByte("-.~@+:", c) < 0, c == ':' && (i == 0 || !isDigit(s[i-1]) && (i > 1 || !strings.HasPrefix(s[i:], `:\`))):
			return end
		}
	}
	return end
}

func (m *masker) punctuation(c byte) {
	if c > ' ' {
		m.out = append(m.out, c)
	} else if n := len(m.out); n > 0 && m.out[n-1] != ' ' {
		m.out = append(m.out, ' ')
	}
}

func (m *masker) token(token, rest string) {
	switch {
	case strings.Contains(token, "://"):
		m.out = append(m.out, "<url>"...)
	case isPath(token):
		m.out = append(m.out, "<path>"...)
	case isAddress(token), !hasDigit(token) && m.isPartOfNumber(token, rest):
		m.mask()
	case !hasDigit(token), m.isCode(token, rest), m.isQuotedName(token):
		m.out = append(m.out, token...)
	default:
		m.maskInside(token)
	}
}

// mask appends a #, unless only separators have come since the last.
func (m *masker) mask() {
	if !m.followsMask() {
		m.out = append(m.out, masked...)
		m.lastMask = len(m.out)
	}
	m.out = m.out[:m.lastMask]
}

func (m *masker) followsMask() bool {
	return m.lastMask >= 0 && len(m.out)-m.lastMask <= len(`", "`) && strings.Trim(string(m.out[m.lastMask:]), ` ,.:-+/_'"`) == ""
}

// isPartOfNumber knows the words in "Mon, 2 Jan" and "1.5 GB".
func (m *masker) isPartOfNumber(token, rest string) bool {
	if m.followsMask() && isAny(token, unitWords) {
		return true
	}
	if !isUpper(token[0]) || !isAny(token, calendarWords) {
		return false
	}
	start, end := nextWord(rest, 0)
	return m.followsMask() || hasDigit(rest[start:end]) || isAny(rest[start:end], calendarWords)
}

func (m *masker) isQuotedName(token string) bool {
	name := strings.TrimRight(token, "0123456789")
	n := len(m.out)
	return n > 0 && strings.IndexByte("'\"`", m.out[n-1]) >= 0 && len(token)-len(name) <= 2 && len(name) > 1 && !hasDigit(name) && !strings.Contains(name, "-")
}

// maskInside keeps the words of "worker-3" or "prices_2027.csv", up to anything generated:
// what follows a hash, as in a pod's name, is random too.
func (m *masker) maskInside(token string) {
	if isHexID(token) {
		m.mask()
		return
	}
	for token != "" {
		end := strings.IndexAny(token, "-._:/+~@\\")
		if end < 0 {
			end = len(token)
		}
		word := token[:end]
		name := word[:strings.IndexAny(word+"0", "0123456789")]
		switch suffix := strings.TrimLeft(word[len(name):], "0123456789"); {
		case name == word, suffix == "" && isAny(name, numberedNames) && len(word)-len(name) <= 3, isNameWithDigit(word, name, suffix):
			m.out = append(m.out, word...)
		case name == "" && len(word) < 5, suffix == "" && !isHexID(word):
			m.out = append(m.out, name...)
			m.mask()
		default:
			m.mask()
			end = strings.IndexByte(token[end:]+".", '.') + end
		}
		token = token[end:]
		if token != "" {
			m.out, token = append(m.out, token[0]), token[1:]
		}
	}
}

// isNameWithDigit knows k8s and S3Exception, which have one digit and otherwise read as words.
func isNameWithDigit(word, before, after string) bool {
	if before == "" || after == "" || hasDigit(after) || len(before)+len(after) != len(word)-1 {
		return false
	}
	small := 0
	for i := range len(word) {
		if isLower(word[i]) {
			small++
		}
	}
	return len(word) == 3 || len(word) > 10 && word != strings.ToLower(word) && small*3 > len(word)*2-2
}

// isAddress tells an email address from Java's Object@1b4ab85.
func isAddress(token string) bool {
	name, host, _ := strings.Cut(token, "@")
	return name != "" && strings.Contains(host, ".")
}

func isHexID(s string) bool {
	return len(s) >= 6 && strings.Trim(s, "0123456789abcdefABCDEF-:") == "" || strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "-") && isDigit(s[1])
}

// isPath tells /var/log, src/main.go and C:\data from I/O, text/html and 2027/01/02.
func isPath(token string) bool {
	last := strings.LastIndexAny(token, `/\`)
	if last < 0 || len(token) == 1 || strings.HasPrefix(token, "HTTP/") || strings.Trim(token, "0123456789/") == "" {
		return false
	}
	return strings.IndexAny(token, `/\`) < last || strings.IndexByte(`/.~`, token[0]) >= 0 || token[1] == ':' || strings.Contains(token[last:], ".")
}
