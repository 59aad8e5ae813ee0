// Package conformance checks that `riffle run` leaves the same output as Hadoop
// Streaming, on recorded cases and, with the services tag, on random jobs.
//
// A case is a directory in testdata/cases with its inputs and scripts, and:
//
//	args   the arguments, one a line, taken literally; the output is always out
//	want/  what Hadoop left in out, or an empty file FAILED if the job failed
//
// To add a case, write everything but want/, and record that from the real jar
// in local mode:
//
//	eval "$(hack/services env)"
//	go test ./e2e/conformance -run TestCases/NAME -record
//
// Git keeps no empty directory, so give an empty input directory a file whose
// name starts with an underscore.
package conformance
