package session

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const (
	codeAccessDenied    = 1045
	codeUnknownDatabase = 1049
	codeCannotPrepare   = 1295
	codeUnknownZone     = 1298
	codeReadOnly        = 1792
)

// ErrLost marks a connection that broke.
var ErrLost = errors.New("lost the connection")

// A ServerError is an error or a warning from the server.
type ServerError struct {
	Code    int
	Message string
}

func (e *ServerError) Error() string {
	return fmt.Sprintf("%s (MySQL error %d)", strings.Join(strings.Fields(e.Message), " "), e.Code)
}

// Code returns the server's number for err, or 0 if err is not the server's.
func Code(err error) int {
	if e, ok := errors.AsType[*ServerError](fromDriver(err)); ok {
		return e.Code
	}
	return 0
}

func fromDriver(err error) error {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return &ServerError{int(e.Number), e.Message}
	}
	return err
}

// hungUp reports whether a connection broke, at a read or at a write. For a write
// that fails during the login, the driver has only an unexported error.
func hungUp(err error) bool {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op != "dial"
	}
	return errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) || err != nil && err.Error() == "bad connection"
}

func (s *Session) explain(err error) error {
	switch {
	case hungUp(err):
		return fmt.Errorf("%w to %s: it was killed, or the server or the network went down", ErrLost, s.config.Address)
	case Code(err) == codeReadOnly:
		return fmt.Errorf("%w: a query that is read may not lock or change anything", fromDriver(err))
	}
	return fromDriver(err)
}

func (c Config) explainConnect(err error) error {
	fix := "check the host and port"
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch code := Code(err); {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no greeting from a MySQL server within %v", connectTimeout)
	case code == codeAccessDenied && c.Password == "":
		fix = "give the password in MYSQL_PWD or a password file"
	case code == codeAccessDenied:
		fix = "check the user and the password, and whether the account requires TLS or a client certificate"
	case code == codeUnknownDatabase:
		fix = "check the database in the URL"
	case code == codeUnknownZone:
		fix = "give time-zone as an offset such as -05:00, or load the server's time zone tables"
	case code != 0:
		fix = "check the account and its privileges"
	case untrusted:
		fix = "name the authority that signed the server's certificate with tls-ca=FILE"
	case c.TLS != nil && len(c.TLS.Certificates) > 0 && hungUp(err):
		fix = "the server hung up, as it does if it does not trust the authority that signed tls-cert"
	case errors.Is(err, mysql.ErrNoTLS):
		fix = "enable TLS on the server, or leave tls out of the URL"
	}
	return fmt.Errorf("cannot connect to %s as %s: %w; %s", c.Address, c.User, fromDriver(err), fix)
}
