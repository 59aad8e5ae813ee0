// Package streamingtest runs a job inside a Go test, with no process or file.
package streamingtest

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/streaming"
)

// A Result is what a job wrote.
type Result struct {
	// Output is the lines of the job's last stage.
	Output string
	// Counters holds each counter's total under "group/name".
	Counters map[string]int64
}

// Run takes input through the job's mapper, and through the combiner and the
// reducer if it has them. Settings are job properties, each "name=value".
//
// The mapper reads input as it would in a shell pipe. Keys are sorted as bytes,
// and a key's values arrive in reverse, so that a job which relies on their
// order fails here rather than on a cluster.
func Run(job streaming.Job, input string, settings ...string) (Result, error) {
	env := environment(settings)
	result := Result{Output: input, Counters: map[string]int64{}}
	stages := []streaming.Role{streaming.Mapper}
	if job.Reduce != nil {
		if job.Combine != nil {
			stages = append(stages, streaming.Combiner)
		}
		stages = append(stages, streaming.Reducer)
	}
	writer := "map"
	for _, role := range stages {
		if role != streaming.Mapper {
			result.Output, writer = env.shuffle(result.Output, writer), "reduce"
			env["mapreduce_task_attempt_id"] = "attempt_test_0001_r_000000_0"
		}
		var stdout, stderr bytes.Buffer
		err := job.Run(role, streaming.Process{
			Stdin: strings.NewReader(result.Output), Stdout: &stdout, Stderr: &stderr,
			Getenv: func(name string) string { return env[name] },
		})
		result.Output = stdout.String()
		for _, m := range counterLine.FindAllStringSubmatch(stderr.String(), -1) {
			n, _ := strconv.ParseInt(m[3], 10, 64) // The SDK wrote it from an int64.
			result.Counters[m[1]+"/"+m[2]] += n
		}
		if err != nil {
			return result, fmt.Errorf("%s: %w", role, err)
		}
	}
	return result, nil
}

var (
	counterLine     = regexp.MustCompile(`(?m)^reporter:counter:(.*),(.*),(-?\d+)$`)
	notAlphanumeric = regexp.MustCompile(`[^0-9A-Za-z]`)
)

type variables map[string]string

func environment(settings []string) variables {
	env := variables{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		env[notAlphanumeric.ReplaceAllString(name, "_")] = value
	}
	return env
}

// shuffle turns what the "map" or "reduce" stage wrote into a reducer's input.
func (env variables) shuffle(output, stage string) string {
	separator := cmp.Or(env["stream_"+stage+"_output_field_separator"], "\t")
	width, _ := strconv.Atoi(env["stream_num_"+stage+"_output_key_fields"]) // The reducer reports a bad one.
	width = max(width, 1)

	type record struct{ key, value string }
	var records []record
	for line := range strings.Lines(output) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), separator, width+1)
		n := min(width, len(fields))
		records = append(records, record{strings.Join(fields[:n], separator), strings.Join(fields[n:], "")})
	}
	slices.Reverse(records)
	slices.SortStableFunc(records, func(a, b record) int { return strings.Compare(a.key, b.key) })

	var sorted strings.Builder
	for _, r := range records {
		sorted.WriteString(r.key + cmp.Or(env["stream_reduce_input_field_separator"], "\t") + r.value + "\n")
	}
	return sorted.String()
}
