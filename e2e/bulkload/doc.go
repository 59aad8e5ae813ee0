// Package bulkload tests bulk loads as users run them, against the real HBase,
// and reads the results with HBase's own client and tools.
package bulkload
