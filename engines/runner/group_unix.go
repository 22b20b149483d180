//go:build unix

package runner

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// start gives the command a session, and so a group and no terminal: it cannot pass for a person.
func start(cmd *exec.Cmd, mark Mark) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if mark == "" {
		return cmd.Start()
	}
	file, err := os.OpenFile(string(mark), os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH); err != nil {
		return err
	}
	cmd.ExtraFiles = []*os.File{file}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, _ = file.WriteString(strconv.Itoa(cmd.Process.Pid)) // without it, the lock still says that the group lives
	return nil
}

func (m Mark) held() (held, known bool) {
	file, err := os.Open(string(m))
	if err != nil {
		return false, false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil, true
}

// sweep fails only where the group is gone already.
func sweep(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

// killAll also takes the children that made groups of their own, as timeout(1) does.
func killAll(leader int) {
	members := measure(leader).members
	sweep(leader)
	for _, pid := range members {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// Running reports whether a process is there.
func Running(pid int) bool { return pid > 0 && exists(pid) }

func exists(target int) bool { return !errors.Is(syscall.Kill(target, 0), syscall.ESRCH) }
