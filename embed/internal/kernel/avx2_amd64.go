package kernel

import "golang.org/x/sys/cpu"

func fastest() set {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return vectorised
	}
	return portable
}
