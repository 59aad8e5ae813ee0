package storage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// authenticate gives options the delegation token that YARN hands to a task,
// or else the user's Kerberos ticket.
func authenticate(options *hdfs.ClientOptions) (err error) {
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); file != "" {
		if options.Token, err = hdfs.LoadDelegationTokenFile(file); err != nil {
			return fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION: %w", err)
		}
		return nil
	}
	tickets, err := loadTickets()
	if err != nil {
		return err
	}
	path := cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	realms, err := config.Load(path)
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return fmt.Errorf("%s: %w; set KRB5_CONFIG to the Kerberos configuration", path, err)
	}
	if options.KerberosClient, err = client.NewFromCCache(tickets, realms); err != nil {
		return fmt.Errorf("%w; run kinit", err)
	}
	return nil
}

func loadTickets() (tickets *credentials.CCache, err error) {
	path := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())), "FILE:")
	const useFile = "export KRB5CCNAME=FILE:/tmp/krb5cc_$UID"
	if kind, _, ok := strings.Cut(path, ":"); ok && !strings.Contains(kind, "/") {
		return nil, fmt.Errorf("the Kerberos tickets are in a %s cache, and only a file can be read; run: %s && kinit", kind, useFile)
	}
	defer func() {
		if recover() != nil { // The library does not check the file's bounds.
			err = fmt.Errorf("%s is not a whole Kerberos ticket cache; run kinit", path)
		}
	}()
	if tickets, err = credentials.LoadCCache(path); err != nil {
		return nil, fmt.Errorf("no Kerberos ticket: %w; run kinit (after %s, if it keeps tickets elsewhere)", err, useFile)
	}
	for _, ticket := range tickets.GetEntries() {
		if ticket.EndTime.After(time.Now()) {
			return tickets, nil
		}
	}
	return nil, fmt.Errorf("%s holds no Kerberos ticket that is still valid; run kinit", path)
}
