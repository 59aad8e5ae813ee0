// Package engine tests what `riffle run` does to its machine: signals, limits and what is left behind.
package engine
