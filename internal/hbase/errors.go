package hbase

import (
	"errors"
	"fmt"
	"strings"
)

// The failures that callers tell apart, with errors.Is.
var (
	ErrNoTable  = errors.New("does not exist")
	ErrDisabled = errors.New("is disabled")
	ErrKerberos = errors.New("the cluster demands Kerberos authentication, which Riffle does not support")
	// ErrReplyLost means that the server may or may not have carried out a call.
	ErrReplyLost = errors.New("the reply was lost")
)

// An Exception is a Java exception that a server sent instead of a reply.
type Exception struct {
	Server  string
	Class   string // with its package
	Message string // without the stack trace
}

func newException(server, class, trace string) *Exception {
	message, _, _ := strings.Cut(trace, "\n\tat ")
	for strings.HasPrefix(message, class+": ") {
		message = message[len(class)+2:]
	}
	return &Exception{Server: server, Class: class, Message: strings.TrimSpace(message)}
}

// Name returns the exception's class without its package.
func (e *Exception) Name() string { return e.Class[strings.LastIndexByte(e.Class, '.')+1:] }

func (e *Exception) Error() string {
	return fmt.Sprintf("HBase server %s: %s: %s", e.Server, e.Name(), e.Message)
}

func isException(err error, name string) bool {
	exception, ok := errors.AsType[*Exception](err)
	return ok && exception.Name() == name
}

// transientError marks a failure that time may heal.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

func transientf(format string, args ...any) error {
	return transientError{fmt.Errorf(format, args...)}
}

// Transient reports whether a call may succeed if its region is looked up
// afresh and it is sent again. That includes ErrReplyLost, so a call that must
// not run twice checks for that first.
func Transient(err error) bool {
	if _, ok := errors.AsType[transientError](err); ok {
		return true
	}
	exception, ok := errors.AsType[*Exception](err)
	if !ok {
		return false
	}
	switch exception.Name() {
	case "NotServingRegionException", "RegionMovedException", "RegionOpeningException", "WrongRegionException",
		// The server is busy.
		"RegionTooBusyException", "CallQueueTooBigException", "CallDroppedException", "RpcThrottlingException",
		"RetryImmediatelyException", "MultiActionResultTooLarge", "TimeoutIOException", "InterruptedIOException",
		// The server is starting or stopping.
		"ServerNotRunningYetException", "PleaseHoldException", "MasterNotRunningException", "MasterStoppedException",
		"RegionServerAbortedException", "RegionServerStoppedException", "DroppedSnapshotException",
		"DamagedWALException", "WALClosedException", "WALSyncTimeoutIOException",
		// The server has dropped a scanner.
		"UnknownScannerException", "OutOfOrderScannerNextException", "ScannerResetException", "LeaseException":
		return true
	}
	return false
}

// repeatable is Transient for operations that do no harm when repeated. Like
// HBase's own client, they give a plain IOException the benefit of the doubt:
// it is how a server reports trouble with HDFS.
func repeatable(err error) bool {
	return Transient(err) || isException(err, "IOException")
}
