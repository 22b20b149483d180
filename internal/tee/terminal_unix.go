//go:build unix

package tee

import (
	"bytes"
	"os"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// openTerminal gives the command a terminal where it would have had one, so that it keeps its colours and prompts.
func (s *stream) openTerminal() bool {
	terminal, isFile := s.to.(*os.File)
	if !isFile || !term.IsTerminal(int(terminal.Fd())) {
		return false
	}
	master, far, err := pty.Open()
	if err != nil {
		return false
	}
	defer master.Close()
	// The library's file blocks, and so would take no deadline.
	near, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil || unix.SetNonblock(near, true) != nil {
		return false
	}
	s.near, s.far, s.terminal = os.NewFile(uintptr(near), far.Name()), far, terminal
	_, _ = term.MakeRaw(int(far.Fd())) // the real terminal translates line ends already
	s.resize()
	return true
}

func (s *stream) resize() {
	if s.terminal == nil {
		return
	}
	if size, err := unix.IoctlGetWinsize(int(s.terminal.Fd()), unix.TIOCGWINSZ); err == nil {
		s.control(func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size) })
	}
}

// control does nothing once the stream has closed.
func (s *stream) control(f func(fd int)) {
	if conn, err := s.near.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { f(int(fd)) })
	}
}

// keyboard passes keys to a command that has our terminal as its own. A nil one does nothing.
type keyboard struct {
	*stream
	in *os.File
	// modes is the real terminal as it was found.
	modes *term.State

	mu      sync.Mutex
	stopped bool
	// paused is the group of processes that Ctrl-Z stopped.
	paused int
}

// shareKeyboard is for a command that a person runs by hand. An editor or a pager sets
// modes on its output and expects them of its input, so both must be one terminal.
func (r *run) shareKeyboard() *keyboard {
	in, isFile := r.cmd.Stdin.(*os.File)
	out := r.streams[0]
	if !isFile || out.terminal == nil || !samePlace(in, out.terminal) || !inForeground(in) {
		return nil
	}
	modes, err := term.GetState(int(in.Fd()))
	if err != nil || term.Restore(int(out.far.Fd()), modes) != nil {
		return nil
	}
	r.cmd.Stdin, r.cmd.SysProcAttr = out.far, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return &keyboard{stream: out, in: in, modes: modes}
}

func (k *keyboard) start() {
	if k != nil {
		k.resume()
		go k.forward()
	}
}

func (k *keyboard) forward() {
	const ctrlZ = 0x1a
	for keys := make([]byte, 4<<10); ; {
		n, err := k.in.Read(keys)
		if err != nil {
			return
		}
		if _, err := k.near.Write(keys[:n]); err != nil {
			return
		}
		if bytes.IndexByte(keys[:n], ctrlZ) >= 0 {
			k.suspend()
		}
	}
}

// suspend does what Ctrl-Z would. The command has no shell in its session, so the kernel spares it.
func (k *keyboard) suspend() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.control(func(fd int) {
		if modes, err := unix.IoctlGetTermios(fd, getModes); err == nil && modes.Lflag&unix.ISIG != 0 {
			k.paused, _ = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		}
	})
	if k.paused > 1 && unix.Kill(-k.paused, unix.SIGSTOP) == nil {
		_ = term.Restore(int(k.in.Fd()), k.modes)
		_ = unix.Kill(0, unix.SIGSTOP)
	}
}

// resume takes the real terminal, whose work the command's now does.
func (k *keyboard) resume() {
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.stopped && inForeground(k.in) {
		_, _ = term.MakeRaw(int(k.in.Fd()))
	}
	if k.paused > 1 {
		_ = unix.Kill(-k.paused, unix.SIGCONT)
		k.paused = 0
	}
}

func (k *keyboard) stop() {
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stopped = true; inForeground(k.in) {
		_ = term.Restore(int(k.in.Fd()), k.modes)
	}
}
