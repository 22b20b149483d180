// Package tee runs a command as if nothing stood in between, and keeps the telling
// part of what it writes. Input, output, signals, the terminal and the exit code pass
// through unchanged, and memory stays bounded whatever the command writes.
package tee

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"time"
)

// After the command has ended, this much may still be on its way. Whatever comes later is from something that it left running.
const (
	lastWait  = 100 * time.Millisecond
	lastBytes = 1 << 20
)

// Result is how a command went.
type Result struct {
	// Output is both its streams as plain UTF-8, redacted. Of a long one it has the start, the errors and the end.
	Output string
	// Exit is its code as a shell gives it: 128 plus a signal that ended it, 127 if it was not found.
	Exit int
	// Interrupted says that someone stopped it, or ceased to read it.
	Interrupted bool
	signalled   bool
}

// Run runs a command on the given streams.
func Run(args []string, in io.Reader, out, errOut io.Writer) Result {
	cmd := exec.Command(args[0], args[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH says so, and their shell would obey it
	}
	cmd.Stdin = in
	r := &run{cmd: cmd}
	err := r.complete(out, errOut)
	if cmd.ProcessState != nil {
		result := exitOf(cmd.ProcessState)
		result.Output = r.kept.String()
		return result
	}
	result := Result{Output: fmt.Sprintf("cannot run the command: %v", err), Exit: 126}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		result.Exit = 127
	}
	_, _ = fmt.Fprintln(errOut, "dossier:", result.Output)
	return result
}

type run struct {
	cmd     *exec.Cmd
	streams []*stream
	kept    keeper
}

// stream carries what the command writes to one place.
type stream struct {
	// The command writes to far, and that arrives at near.
	near, far *os.File
	to        io.Writer
	// terminal is to, where that is a terminal and far one of our making.
	terminal *os.File
}

func (r *run) complete(out, errOut io.Writer) (err error) {
	if r.cmd.Stdout, err = r.open(out); err != nil {
		return err
	}
	// One stream keeps the order of what goes to one place.
	if r.cmd.Stderr = r.cmd.Stdout; !samePlace(out, errOut) {
		if r.cmd.Stderr, err = r.open(errOut); err != nil {
			return err
		}
	}
	release, err := r.start()
	defer release()
	var pumps sync.WaitGroup
	for _, s := range r.streams {
		_ = s.far.Close() // the command has its own
		pumps.Go(func() { s.pump(&r.kept) })
	}
	if err == nil {
		err = r.cmd.Wait()
	}
	for _, s := range r.streams {
		_ = s.near.SetReadDeadline(time.Now()) // Windows has none for a pipe, and waits for its end
	}
	pumps.Wait()
	return err
}

func (r *run) open(to io.Writer) (_ io.Writer, err error) {
	s := &stream{to: to}
	if !s.openTerminal() {
		s.near, s.far, err = os.Pipe()
	}
	r.streams = append(r.streams, s)
	return s.far, err
}

func samePlace(a, b io.Writer) bool {
	stat := func(w io.Writer) (info fs.FileInfo) {
		if file, ok := w.(*os.File); ok {
			info, _ = file.Stat()
		}
		return info
	}
	return os.SameFile(stat(a), stat(b))
}

// pump closes the stream if its reader has left, so that the command finds that out as it would have.
func (s *stream) pump(kept *keeper) {
	defer s.near.Close()
	both := io.MultiWriter(s.to, kept)
	if _, err := io.Copy(both, s.near); !errors.Is(err, os.ErrDeadlineExceeded) {
		return
	}
	_ = s.near.SetReadDeadline(time.Now().Add(lastWait))
	last, err := io.ReadAll(io.LimitReader(s.near, lastBytes))
	stillOpen := errors.Is(err, os.ErrDeadlineExceeded) || len(last) == lastBytes
	if _, err := both.Write(last); err == nil && stillOpen {
		s.handOver()
	}
}
