package runner

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

const logBytes = 64 << 10

// TooLarge is the error of an output that is past its limit.
func TooLarge(most int) error {
	size := fmt.Sprintf("%d KiB", most>>10)
	if most%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", most>>20)
	}
	return fmt.Errorf("its output is over %s; write the bulk to a file, and give its path", size)
}

// output stops its command once it is past its limit.
type output struct {
	kept []byte
	most int
	also io.Writer
	stop context.CancelCauseFunc
}

func (o *output) Write(p []byte) (int, error) {
	if o.kept = append(o.kept, p...); len(o.kept) > o.most {
		o.stop(TooLarge(o.most))
		return 0, TooLarge(o.most)
	}
	if o.also != nil {
		return o.also.Write(p)
	}
	return len(p), nil
}

// tail keeps the end of a log.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	if *t = append(*t, p...); len(*t) > 4*logBytes {
		*t = append((*t)[:0], (*t)[len(*t)-2*logBytes:]...)
	}
	return len(p), nil
}

// Tail gives the end of a log. It starts at a whole line: redaction would not know the second half of a secret.
func Tail(log []byte) string {
	if len(log) > logBytes {
		_, log, _ = bytes.Cut(log[len(log)-logBytes:], []byte("\n"))
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(log), "\uFFFD"))
}
