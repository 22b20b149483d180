//go:build !amd64 && !arm64

package kernel

func fastest() set { return portable }
