package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

//go:embed task.sh
var taskScript []byte

const (
	inputRows = 2000
	groups    = 700
)

// rows are what a directory or a table holds: lines of a key, a tab and a
// value, sorted. A directory that does not exist has none.
type rows []string

func parseRows(text string) rows {
	var lines rows
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	slices.Sort(lines)
	return lines
}

func (r rows) text() string { return strings.Join(r, "\n") + "\n" }

func (r rows) has(line string) bool {
	_, found := slices.BinarySearch(r, line)
	return found
}

// upserted returns r with newer rows put in.
func (r rows) upserted(newer rows) rows {
	replaced := map[string]bool{}
	for _, line := range newer {
		key, _, _ := strings.Cut(line, "\t")
		replaced[key] = true
	}
	all := slices.Clone(newer)
	for _, line := range r {
		if key, _, _ := strings.Cut(line, "\t"); !replaced[key] {
			all = append(all, line)
		}
	}
	slices.Sort(all)
	return all
}

func rowKey(n int) string { return fmt.Sprintf("k%04d", n) }

// padding makes a row long enough for a job to fill pages and packets.
func padding(group int) string { return strings.Repeat(strconv.Itoa(1000+group), 25) }

// inputValue is a group's key, an amount and padding.
func inputValue(row int) string {
	group := row % groups
	return fmt.Sprintf("%s %d %s", groupKey(group), row, padding(group))
}

// groupKey spreads the groups over the range of the row keys, and so over regions.
func groupKey(group int) string { return rowKey(group * inputRows / groups) }

func input() rows {
	lines := make(rows, inputRows)
	for row := range lines {
		lines[row] = rowKey(row) + "\t" + inputValue(row)
	}
	return lines
}

// A job copies the input if it has no reducers, and otherwise sums each group.
// Every value starts with the stamp, so no run passes on another's result.
type job struct {
	stamp    string
	reducers int
	spills   bool
}

func (j job) mapStage() string {
	if j.reducers == 0 {
		return "copy"
	}
	return "group"
}

func (j job) args(script string) []string {
	command := func(stage string) string { return fmt.Sprintf("task.sh %s %s", stage, j.stamp) }
	args := []string{"-files", script, "-mapper", command(j.mapStage()), "-numReduceTasks", strconv.Itoa(j.reducers)}
	if j.reducers > 0 {
		args = append(args, "-reducer", command("sum"))
	}
	if j.spills {
		args = append(args, "-memory", "128K")
	}
	return args
}

// result is what task.sh must make of the input.
func (j job) result() rows {
	var lines rows
	if j.reducers == 0 {
		for row := range inputRows {
			lines = append(lines, fmt.Sprintf("%s\t%s %s", rowKey(row), j.stamp, inputValue(row)))
		}
		return lines
	}
	for group := range groups {
		var count, sum int
		for row := group; row < inputRows; row += groups {
			count, sum = count+1, sum+row
		}
		lines = append(lines, fmt.Sprintf("%s\t%s %d %d %s", groupKey(group), j.stamp, count, sum, padding(group)))
	}
	return lines
}
