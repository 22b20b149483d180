//go:build unix && !linux

package runner

func measure(int) usage { return usage{} }

func lives(leader int) bool { return exists(-leader) }
