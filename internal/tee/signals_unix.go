//go:build unix

package tee

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	passedOn = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM}
	// stops are the signals by which someone else ends a command. The rest are crashes.
	stops = []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGPIPE}
)

// start starts the command, and stands in for it until release.
func (r *run) start() (release func(), err error) {
	signals := make(chan os.Signal, 16)
	// Caught, SIGPIPE is an error of the write and does not end this process.
	signal.Notify(signals, unix.SIGPIPE, unix.SIGWINCH, unix.SIGCONT)
	for _, s := range passedOn {
		if !signal.Ignored(s) { // as under nohup, which the command must inherit
			signal.Notify(signals, s)
		}
	}
	keys := r.shareKeyboard()
	if err = r.cmd.Start(); err != nil {
		return func() { signal.Stop(signals) }, err
	}
	keys.start()
	go func() {
		for s := range signals {
			r.relay(s, keys)
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		keys.stop()
	}, nil
}

func (r *run) relay(s os.Signal, keys *keyboard) {
	switch s {
	case unix.SIGPIPE:
	case unix.SIGCONT:
		keys.resume()
		fallthrough
	case unix.SIGWINCH:
		for _, stream := range r.streams {
			stream.resize()
		}
	case unix.SIGINT, unix.SIGQUIT:
		if keys == nil && hearsKeys() {
			return // the command had it from the terminal too, and many take a second as "stop at once"
		}
		fallthrough
	default:
		_ = r.cmd.Process.Signal(s) // it may have just ended
	}
}

// hearsKeys reports whether this process is in the foreground of its terminal.
func hearsKeys() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	return inForeground(terminal)
}

func inForeground(terminal *os.File) bool {
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

func exitOf(state *os.ProcessState) Result {
	status := state.Sys().(syscall.WaitStatus)
	r := Result{Exit: state.ExitCode(), signalled: status.Signaled()}
	if r.signalled {
		r.Exit = 128 + int(status.Signal())
	}
	// A program that cleans up after a signal exits with the same code.
	r.Interrupted = slices.Contains(stops, syscall.Signal(r.Exit-128))
	return r
}

// Echo ends this process by the signal that ended the command, if one did: a shell leaves its
// loop only for a child that died of the interrupt. Go cannot die quietly of the other signals.
func (r Result) Echo() {
	if s := syscall.Signal(r.Exit - 128); r.signalled && slices.Contains([]syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGKILL}, s) {
		signal.Reset(s)
		if unix.Kill(os.Getpid(), s) == nil {
			time.Sleep(time.Second) // it arrives on another thread
		}
	}
}

// handOver leaves cat to carry the output of what the command left running, which a closed pipe would kill.
func (s *stream) handOver() {
	to, isFile := s.to.(*os.File)
	if !isFile || unix.SetNonblock(int(s.near.Fd()), false) != nil {
		return
	}
	cat := exec.Command("cat")
	cat.Stdin, cat.Stdout, cat.SysProcAttr = s.near, to, &syscall.SysProcAttr{Setsid: true}
	_ = cat.Start() // without it, there is nothing better to do
}
