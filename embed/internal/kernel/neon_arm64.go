package kernel

import "golang.org/x/sys/cpu"

func fastest() set {
	s := vectorised
	if !cpu.ARM64.HasASIMDDP {
		s.mulAdd = mulAddGo
	}
	return s
}
