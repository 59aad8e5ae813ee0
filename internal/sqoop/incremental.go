package sqoop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

// An increment is what an incremental import found before it began.
type increment struct {
	next  string // the --last-value of the following import, if any
	empty bool   // there is certainly nothing to import
}

// increment narrows the source to the rows after --last-value and up to the next one.
func (r *run) increment(ctx context.Context, src *source) (increment, error) {
	if !r.Has("incremental") {
		return increment{}, nil
	}
	i, err := src.all.index(r.Get("check-column"))
	if err != nil {
		return increment{}, fmt.Errorf("--check-column: %w", err)
	}
	c, appends := src.all[i], r.Get("incremental") == "append"
	last, resumed := r.Lookup("last-value")
	if err := checkIncrement(c, appends, last); err != nil {
		return increment{}, err
	}
	name := quoteNames(c.Name)
	after, upTo := " >= ", " < "
	if appends {
		after, upTo = " > ", " <= "
	}
	if last == "0" { // It also stands for the beginning of time, which MySQL refuses as a string.
		src.conditions = append(src.conditions, name+after+last)
	} else if resumed {
		src.conditions = append(src.conditions, name+after+literal(c, last))
	}

	query := "SELECT NOW()"
	switch {
	case appends:
		query = strings.TrimSuffix("SELECT MAX("+name+") FROM "+src.from+" WHERE "+src.where(), " WHERE ")
	case c.Kind == value.Date:
		query = "SELECT CURDATE()" // A row changed later today would fall before NOW(), and be missed.
	}
	row, err := r.db.firstRow(ctx, query)
	if err != nil {
		return increment{}, err
	}
	if len(row) == 0 || streaming.IsNull(row[0]) {
		if !resumed {
			src.conditions = append(src.conditions, name+" IS NULL")
		}
		return increment{next: last, empty: resumed}, nil
	}
	condition := name + upTo + fieldLiteral(c, row[0])
	if !resumed {
		condition += " OR " + name + " IS NULL" // No later import would take these.
	}
	src.conditions = append(src.conditions, condition)
	return increment{next: string(row[0])}, nil
}

// checkIncrement refuses what the server would compare with no more than a warning.
func checkIncrement(c value.Column, appends bool, last string) error {
	switch {
	case !appends && !c.Kind.Dated():
		return fmt.Errorf("--incremental lastmodified needs a DATE, DATETIME or TIMESTAMP as --check-column, and %s is none", c.Name)
	case c.Kind == value.Text || c.Kind == value.Binary || c.Kind == value.Time:
		return fmt.Errorf("--incremental append needs a number or a date as --check-column, and %s is neither", c.Name)
	case last == "" || last == "0":
	case c.Kind.Dated() && !isTime(last):
		return errors.New("--last-value must be a time such as '2024-05-01 12:00:00'")
	case !c.Kind.Dated() && !numberPattern().MatchString(last):
		return errors.New("--last-value must be a number")
	}
	return nil
}

// isTime reports whether text is a day of the calendar or the zero date, with or without a time of day.
func isTime(text string) bool {
	text = strings.NewReplacer("T", " ", "0000-00-00", "0000-01-01").Replace(text)
	return slices.ContainsFunc([]string{"2006-1-2", "2006-1-2 15:4", "2006-1-2 15:4:5"}, func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	})
}
