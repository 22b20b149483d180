package period

import "strings"

// readNumeral reads 2023, 二〇二三 and 二十三.
func readNumeral(s string) (n int) {
	tens, ones, hasTen := strings.Cut(s, "十")
	if hasTen {
		return 10*max(readNumeral(tens), 1) + readNumeral(ones)
	}
	for _, r := range s {
		n = 10*n + numeralValue(r)
	}
	return n
}

// numeralValue returns -1 for anything but a numeral.
func numeralValue(r rune) int {
	switch {
	case '0' <= r && r <= '9':
		return int(r - '0')
	case '０' <= r && r <= '９':
		return int(r - '０')
	case r == '零':
		return 0
	case r == '两':
		return 2
	}
	if i := strings.IndexRune("〇一二三四五六七八九十", r); i >= 0 {
		return i / len("〇")
	}
	return -1
}
