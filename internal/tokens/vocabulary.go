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
	longestToken  = 128 // bytes
	longestPacked = 7
	noToken       = math.MaxInt32
)

// vocabulary is the encoding's tables, read-only once loaded.
type vocabulary struct {
	short   map[uint64]int32 // ranks of most tokens, by packed bytes, which need no second read from memory
	long    map[string]int32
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
	v := &vocabulary{short: make(map[uint64]int32, len(ends)*2/3), long: make(map[string]int32, len(ends)/3), classes: newClassTable()}
	for i := range v.pairs {
		v.pairs[i] = noToken
	}
	start := 0
	for rank, end := range ends {
		switch token := all[start:end]; {
		case len(token) == 2:
			v.pairs[pack(token)&0xffff] = int32(rank)
		case len(token) <= longestPacked:
			v.short[pack(token)] = int32(rank)
		default:
			v.long[token] = int32(rank)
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
	var rank int32
	switch {
	case len(s) == 1:
		return 0 // every byte is a token, and none results from a merge
	case len(s) == 2:
		return v.pairs[pack(s)&0xffff]
	case len(s) <= longestPacked:
		rank = v.short[pack(s)]
	default:
		rank = v.long[s]
	}
	if rank == 0 {
		return noToken
	}
	return rank
}

// pack returns the length of s, followed by its bytes, as a number.
func pack(s string) uint64 {
	packed := uint64(len(s))
	for i := range len(s) {
		packed = packed<<8 | uint64(s[i])
	}
	return packed
}
