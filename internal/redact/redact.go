// Package redact replaces secrets with [REDACTED]: keys and tokens of known shapes, private
// keys, passwords in URLs, and values given to a name such as password or api_key.
//
// It never guesses from randomness alone, so hashes and ids are kept, and nothing in a text
// can switch it off. Redacting twice changes nothing more. Time is linear in the input.
package redact

import (
	"strings"
	"sync"
)

const marker = "[REDACTED]"

// span is the part of a text from start up to end; empty where there is no secret.
type span struct{ start, end int }

// A rule looks for a secret wherever its trigger, of two bytes or more, stands at s[at].
type rule struct {
	trigger string
	find    func(s string, at int) span
}

// ruleSet finds the rules for a position by its first two bytes.
type ruleSet struct {
	index  [1 << 16]uint8 // 0, or the place in groups
	groups [][]rule
}

var rules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{groups: make([][]rule, 1)}
	for _, r := range append(shapeRules(), contextRules()...) {
		group := &set.index[pair(r.trigger, 0)]
		if *group == 0 {
			*group, set.groups = uint8(len(set.groups)), append(set.groups, nil)
		}
		set.groups[*group] = append(set.groups[*group], r)
	}
	return set
})

func pair(s string, at int) int { return int(s[at])<<8 | int(s[at+1]) }

// Text returns s with each secret replaced.
func Text(s string) string {
	// Removing a secret changes its neighbours' context, which can bring another to light.
	for {
		redacted := rules().replace(s)
		if redacted == s {
			return s
		}
		s = redacted
	}
}

func (set *ruleSet) replace(s string) string {
	var out strings.Builder
	done := 0
	for at := 0; at+1 < len(s); at++ {
		if c := s[at]; set.index[pair(s, at)] == 0 && c != ':' && c != '=' {
			continue
		}
		if secret := set.find(s, at); secret.start >= done && secret.end > secret.start {
			out.WriteString(s[done:secret.start])
			out.WriteString(marker)
			done, at = secret.end, max(at, secret.end-1)
		}
	}
	if done == 0 {
		return s
	}
	out.WriteString(s[done:])
	return out.String()
}

func (set *ruleSet) find(s string, at int) span {
	for _, r := range set.groups[set.index[pair(s, at)]] {
		if strings.HasPrefix(s[at:], r.trigger) {
			if secret := r.find(s, at); secret.end > secret.start {
				return secret
			}
		}
	}
	if s[at] == ':' || s[at] == '=' {
		return assignment(s, at)
	}
	return span{}
}
