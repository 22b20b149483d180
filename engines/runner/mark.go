package runner

import (
	"context"
	"os"
	"strconv"
	"time"
)

// dying is how long a group may take to go once it is killed.
const dying = 2 * time.Second

// Mark is the path of a file that outlives this process. A command inherits a lock on it, so there
// is no moment at which the command runs and cannot be found. The file holds the id of its group.
type Mark string

// Make makes the file, before the command is started.
func (m Mark) Make() error { return os.WriteFile(string(m), nil, 0o600) }

// Remove removes the file. One that is left behind is a few bytes that nothing reads.
func (m Mark) Remove() { _ = os.Remove(string(m)) }

// Dead waits for the marked group until its time limit, kills it then, and reports whether it is known to be dead.
// With no file the command ran on another machine, and nothing is known.
func (m Mark) Dead(ctx context.Context, deadline time.Time) bool {
	for giveUp := time.Now().Add(max(time.Until(deadline), 0) + dying); ; {
		text, err := os.ReadFile(string(m))
		held, known := m.held()
		if err != nil || !known {
			return false
		}
		leader, _ := strconv.Atoi(string(text)) // it is empty until the command has started
		switch {
		case !held && (leader <= 1 || !lives(leader)):
			return true
		case time.Now().After(giveUp):
			return false
		case held && leader > 1 && time.Now().After(deadline):
			killAll(leader) // without the lock, the id might by now be a stranger's
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pollInterval):
		}
	}
}
