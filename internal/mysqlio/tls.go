package mysqlio

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/streaming"
)

// parseTLS returns the TLS settings, nil for none, and whether a server without
// TLS will do. The default is that of the mysql client: encrypt where possible.
func parseTLS(u *sidecar.URL, host string) (config *tls.Config, optional bool, err error) {
	mode, err := u.Choice("tls", "preferred", "true", "skip-verify", "false")
	if err != nil {
		return nil, false, err
	}
	config = &tls.Config{ServerName: host}
	if file := u.Get("tls-ca"); file != "" {
		if mode = cmp.Or(u.Get("tls"), "true"); mode != "true" {
			return nil, false, fmt.Errorf("tls=%s would ignore tls-ca: leave one of them out", mode)
		}
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, false, fmt.Errorf("option tls-ca: %w", explainFile(err))
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, false, fmt.Errorf("option tls-ca: %s holds no PEM certificate", file)
		}
	}
	if cert, key := u.Get("tls-cert"), u.Get("tls-key"); cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, cmp.Or(key, cert))
		if err != nil {
			return nil, false, fmt.Errorf("options tls-cert and tls-key: %w", explainFile(err))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if mode == "false" {
		return nil, false, nil
	}
	config.InsecureSkipVerify = mode != "true"
	return config, mode == "preferred", nil
}

func explainFile(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && !filepath.IsAbs(failed.Path) && streaming.UnderEngine() {
		return fmt.Errorf("%w; a task has a working directory of its own, so give an absolute path", err)
	}
	return err
}
