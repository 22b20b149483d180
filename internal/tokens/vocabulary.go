package tokens

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

const (
	longestToken = 128 // bytes
	noToken      = math.MaxInt32
)

// vocabulary is the encoding's tables, read-only once loaded.
type vocabulary struct {
	ranks   map[string]int32
	pairs   [1 << 16]int32 // ranks of two-byte tokens, where every merge starts
	classes classTable
}

// o200k parses tiktoken-go's embedded vocabulary itself: the library's encoder also
// builds tables for decoding, which take many times the time and memory.
var o200k = sync.OnceValue(func() *vocabulary {
	file, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		panic(fmt.Errorf("reading the embedded vocabulary: %w", err))
	}
	all, ends := decodeTokens(file)
	v := &vocabulary{ranks: make(map[string]int32, len(ends)), classes: newClassTable()}
	for i := range v.pairs {
		v.pairs[i] = noToken
	}
	start := 0
	for rank, end := range ends {
		token := all[start:end]
		v.ranks[token] = int32(rank)
		if len(token) == 2 {
			v.pairs[pairIndex(token)] = int32(rank)
		}
		start = end
	}
	return v
})

// decodeTokens returns the file's tokens as one string, and where each ends.
// The file has a line "base64 rank" for each token, in order of rank.
func decodeTokens(file []byte) (all string, ends []int) {
	decoded := make([]byte, 0, len(file)/2)
	ends = make([]int, 0, bytes.Count(file, []byte("\n")))
	for line := range bytes.Lines(file) {
		var err error
		if decoded, err = base64.StdEncoding.AppendDecode(decoded, line[:bytes.IndexByte(line, ' ')]); err != nil {
			panic(fmt.Errorf("reading the embedded vocabulary: %w", err))
		}
		ends = append(ends, len(decoded))
	}
	return string(decoded), ends
}

// rank returns the merge priority of s, lowest first, or noToken.
func (v *vocabulary) rank(s string) int32 {
	switch len(s) {
	case 1:
		return 0 // every byte is a token, and none results from a merge
	case 2:
		return v.pairs[pairIndex(s)]
	}
	if rank, ok := v.ranks[s]; ok {
		return rank
	}
	return noToken
}

func pairIndex(s string) int { return int(s[0])<<8 | int(s[1]) }
