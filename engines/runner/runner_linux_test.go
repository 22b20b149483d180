package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestARunawayAndItsChildrenAreStoppedAtEachLimit(t *testing.T) {
	for name, c := range map[string]struct {
		script, want string
		limits       Limits
		time         time.Duration
	}{
		"time":   {"timeout 20 sleep 20 & sleep 20", "deadline", Limits{}, 200 * time.Millisecond},
		"cpu":    {"timeout 20 sh -c 'while :; do :; done' & sleep 20", "CPU limit of 50ms", Limits{CPU: 50 * time.Millisecond}, time.Minute},
		"memory": {"(head -c 30000000 /dev/zero; sleep 20) | tail & sleep 20", "memory limit of 20 MiB", Limits{MemoryMB: 20}, time.Minute},
		"output": {"head -c 9000 /dev/zero & sleep 20", "over 8 KiB", Limits{OutputKB: 8}, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), c.time)
			defer cancel()
			mark := Mark(filepath.Join(t.TempDir(), "mark"))
			if err := mark.Make(); err != nil {
				t.Fatal(err)
			}
			r, err := Run(ctx, Command{Argv: []string{"sh", "-c", c.script}, Limits: c.limits, Mark: mark})
			if !r.Stopped || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("it gave %v, stopped: %t", err, r.Stopped)
			}
			soon, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			if !mark.Dead(soon, time.Now().Add(time.Hour)) {
				t.Error("a child lives on")
			}
		})
	}
}

func TestAGroupThatOutlivesItsTimeIsFoundAndKilled(t *testing.T) {
	mark := Mark(filepath.Join(t.TempDir(), "mark"))
	if mark.Dead(t.Context(), time.Now()) {
		t.Error("a group with no mark is taken for dead")
	}
	started, says, err := os.Pipe()
	if err != nil || mark.Make() != nil {
		t.Fatal(err)
	}
	ended := make(chan Result)
	go func() {
		r, _ := Run(t.Context(), Command{Argv: []string{"sh", "-c", "sleep 20 & echo; wait"}, Stdout: says, Mark: mark})
		ended <- r
	}()
	if _, err := started.Read(make([]byte, 1)); err != nil || !mark.Dead(t.Context(), time.Now()) || !(<-ended).Stopped {
		t.Error("the group was not killed", err)
	}
}

func TestALimitThatCannotBeEnforcedIsRefused(t *testing.T) {
	for _, limits := range []Limits{{CPU: time.Second}, {MemoryMB: 1}} {
		for goos, refused := range map[string]bool{"linux": false, "darwin": true, "windows": true} {
			if err := limits.Check(goos); (err != nil) != refused {
				t.Errorf("%+v on %s gave %v", limits, goos, err)
			}
		}
	}
}
