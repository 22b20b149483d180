package runner

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
)

// The fields of /proc/PID/stat, counted from the one after the program's name, and the unit of its times.
const (
	stateField    = 0
	sessionField  = 3
	firstCPUField = 11 // its own user and system time, and then its ended children's
	residentField = 21
	tick          = 10 * time.Millisecond
)

// measure adds up the processes of the leader's session.
func measure(leader int) (u usage) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may just have ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		number := func(i int) int64 { n, _ := strconv.ParseInt(fields[i], 10, 64); return n }
		if len(fields) <= residentField || number(sessionField) != int64(leader) {
			continue
		}
		for i := range 4 {
			u.cpu += time.Duration(number(firstCPUField+i)) * tick
		}
		if u.bytes += number(residentField) * int64(os.Getpagesize()); fields[stateField] != "Z" {
			u.members = append(u.members, pid)
		}
	}
	return u
}

// lives leaves out zombies, which a container with no init never clears.
func lives(leader int) bool { return len(measure(leader).members) > 0 }
