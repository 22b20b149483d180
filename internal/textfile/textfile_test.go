package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func TestEverySavedFormGivesTheSameText(t *testing.T) {
	const clean = "café\n\n猫\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, saved := range []string{clean, "\ufeff" + windows, strings.ReplaceAll(clean, "\n", "\r"), little, big} {
		for _, r := range []io.Reader{Reader(strings.NewReader(saved)), iotest.OneByteReader(Reader(strings.NewReader(saved)))} {
			if got, err := io.ReadAll(r); string(got) != clean || err != nil {
				t.Errorf("%q gave %q, %v", saved, got, err)
			}
		}
	}
}

func TestBadLine(t *testing.T) {
	for text, want := range map[string]int{"": 0, "a\n\ufffd\n": 0, "a\ncaf\xe9": 2, "a\x00\n\x00": 1} {
		if got := BadLine(text); got != want {
			t.Errorf("%q gave %d, want %d", text, got, want)
		}
	}
}
