//go:build !amd64

package kernel

func fastest() set { return portable }
