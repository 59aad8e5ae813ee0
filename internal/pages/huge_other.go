//go:build !linux

package pages

func preferHugePages([]byte) {}
