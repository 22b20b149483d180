package bert

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"strings"

	"github.com/blevesearch/mmap-go"

	"github.com/dossier/dossier/embed/internal/wordpiece"
)

// A packed file is the config as JSON, a NUL, the vocabulary a token to a line,
// a NUL, the weights, and a checksum of all that.

// Extension ends a packed file's name. It changes whenever the format does.
const Extension = ".int8-v2"

// newPacked returns an unsealed file and its weights, all zero.
func newPacked(c *config, vocabulary []string) ([]byte, weights, error) {
	header, err := json.Marshal(c)
	if err != nil {
		return nil, weights{}, err
	}
	header = fmt.Appendf(header, "\x00%s\x00", strings.Join(vocabulary, "\n"))
	measure := arena{used: len(header)}
	c.layOut(&measure)
	data := make([]byte, measure.used, measure.used+crc32.Size)
	return data, c.layOut(&arena{data, copy(data, header)}), nil
}

func seal(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func unseal(data []byte) ([]byte, bool) {
	n := len(data) - crc32.Size
	if n < 0 || crc32.ChecksumIEEE(data[:n]) != binary.LittleEndian.Uint32(data[n:]) {
		return nil, false
	}
	return data[:n], true
}

// Open maps a file that holds what Convert returned. It fails if the file is damaged.
func Open(path string) (*Model, error) {
	mapped, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	m := &Model{mapped: mapped}
	if !m.read() {
		_ = m.Close()
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return m, nil
}

func (m *Model) read() bool {
	data, _ := unseal(m.mapped)
	parts := bytes.SplitN(data, []byte{0}, 3)
	if len(parts) < 3 || json.Unmarshal(parts[0], &m.config) != nil {
		return false
	}
	m.tokenizer = wordpiece.New(strings.Split(string(parts[1]), "\n"), m.Rules)
	a := arena{data, len(data) - len(parts[2])}
	m.weights = m.layOut(&a)
	return a.used == len(data)
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("reading %s, which may be empty: %w", path, err)
	}
	return mapped, nil
}
