package runner

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

func start(cmd *exec.Cmd, _ Mark) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return cmd.Start()
}

// held knows nothing, as a command inherits no lock here.
func (Mark) held() (held, known bool) { return false, false }

// sweep does nothing: once the leader has ended, its children cannot be found.
func sweep(int) {}

// killAll fails only where the tree is gone already.
func killAll(leader int) {
	_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run()
}

func measure(int) usage { return usage{} }

func lives(leader int) bool { return Running(leader) }

// Running reports whether a process is there.
func Running(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // it was only read
	event, _ := windows.WaitForSingleObject(process, 0)
	return event == uint32(windows.WAIT_TIMEOUT)
}
