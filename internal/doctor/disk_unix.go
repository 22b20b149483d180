//go:build !windows

package doctor

import "golang.org/x/sys/unix"

func writable(path string) error { return unix.Access(path, unix.R_OK|unix.W_OK) }

func freeSpace(path string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(path, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
