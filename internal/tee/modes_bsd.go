//go:build unix && !linux

package tee

import "golang.org/x/sys/unix"

const getModes = unix.TIOCGETA
