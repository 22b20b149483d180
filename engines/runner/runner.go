// Package runner is the one place that starts a process. A command gets a process group of its own,
// only the environment that it declares, and limits that stop the whole group. No value passes through a shell.
// It guards against mistakes and runaways. It is no sandbox: a command has its user's rights.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/record"
)

const (
	// A child that a command leaves behind may hold its output open.
	drainTimeout = time.Second
	pollInterval = 25 * time.Millisecond
)

// basics are the variables that any program may need. None of them holds a secret.
var basics = strings.Fields(`PATH HOME USER LANG LC_ALL LC_CTYPE TZ TMPDIR
	SystemRoot ComSpec PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA`)

// Limits bound a command and its children together. Zero is no limit, and for output the size of a record.
type Limits struct {
	CPU      time.Duration `json:"cpu,omitzero"`
	MemoryMB int           `json:"memory_mb,omitzero"`
	OutputKB int           `json:"output_kb,omitzero"`
}

// Check refuses a limit that an operating system cannot enforce.
func (l Limits) Check(goos string) error {
	const cure = "cannot be enforced on %s; remove it, or run the app on Linux"
	switch {
	case l.OutputKB > record.MaxRecord>>10:
		return record.Invalid("output_kb", "is over the size of a record; use at most %d", record.MaxRecord>>10)
	case goos != "linux" && l.CPU > 0:
		return record.Invalid("cpu", cure, goos)
	case goos != "linux" && l.MemoryMB > 0:
		return record.Invalid("memory_mb", cure, goos)
	}
	return nil
}

// Command is a program to run. Its context gives its time limit.
type Command struct {
	Argv []string
	Dir  string
	// Inherit names the variables of this process that it is given, and Env adds others as NAME=VALUE.
	Inherit, Env []string
	Limits       Limits
	Stdin        io.Reader
	// Stdout, if set, is sent the output as it comes.
	Stdout io.Writer
	// Mark, if set, lets another process learn whether the group lives.
	Mark Mark
}

// Result is what a command left.
type Result struct {
	Output []byte
	// Log is the end of its standard error.
	Log string
	// ExitCode is -1 unless it ended by itself.
	ExitCode int
	// Stopped says that it started, and that a limit or a signal ended it.
	Stopped bool
}

// Run runs a command to its end, and leaves none of its group behind.
func Run(ctx context.Context, c Command) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out, log := output{most: cmp.Or(c.Limits.OutputKB<<10, record.MaxRecord), also: c.Stdout, stop: stop}, tail{}
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Dir, c.environment(), drainTimeout
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, &out, &log
	cmd.Cancel = func() error { killAll(cmd.Process.Pid); return nil }
	if err := start(cmd, c.Mark); err != nil {
		return Result{ExitCode: -1}, err
	}
	if c.Limits.CPU > 0 || c.Limits.MemoryMB > 0 {
		go c.Limits.watch(ctx, cmd.Process.Pid, stop)
	}
	err := cmd.Wait()
	sweep(cmd.Process.Pid)
	r := Result{Output: out.kept, Log: Tail(log), ExitCode: cmd.ProcessState.ExitCode()}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if ctx.Err() != nil && (err != nil || len(out.kept) > out.most) {
		r.ExitCode, err = -1, context.Cause(ctx)
	}
	r.Stopped = r.ExitCode < 0
	return r, err
}

func (c Command) environment() []string {
	env := append([]string{}, c.Env...) // a nil one would mean all of this process's
	for _, name := range slices.Concat(basics, c.Inherit) {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// usage is what the processes of a group have used. members lists those that live.
type usage struct {
	members []int
	cpu     time.Duration
	bytes   int64
}

// watch samples, as the kernel's own limits hold for each process apart, and for address space in place of memory.
func (l Limits) watch(ctx context.Context, leader int, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		switch used := measure(leader); {
		case l.CPU > 0 && used.cpu > l.CPU:
			stop(fmt.Errorf("its CPU limit of %v is exceeded; raise limits.cpu, or make it do less", l.CPU))
		case l.MemoryMB > 0 && used.bytes > int64(l.MemoryMB)<<20:
			stop(fmt.Errorf("its memory limit of %d MiB is exceeded; raise limits.memory_mb, or make it hold less", l.MemoryMB))
		}
	}
}
