// Package pages gets large buffers straight from the system: aligned, in huge
// pages where possible, and unknown to the garbage collector.
package pages

import "golang.org/x/sys/unix"

// Map returns size bytes of zeros, which must be given to [Unmap].
func Map(size int) ([]byte, error) {
	buf, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		preferHugePages(buf)
	}
	return buf, err
}

// Unmap frees a buffer from [Map], whatever its length now is.
func Unmap(buf []byte) { _ = unix.Munmap(buf[:cap(buf)]) }
