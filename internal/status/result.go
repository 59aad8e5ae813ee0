package status

import "time"

// A Result describes one finished job. An engine leaves out what it cannot know.
type Result struct {
	Name       string      `json:"name,omitempty"`
	Output     string      `json:"output"`
	Start      time.Time   `json:"start"`
	End        time.Time   `json:"end"`
	Maps       int         `json:"maps"`
	Reducers   int         `json:"reducers"`
	Counters   []Counter   `json:"counters"`
	Attempts   []Attempt   `json:"attempts,omitempty"`
	Partitions []Partition `json:"partitions,omitempty"`
	HotKeys    []HotKey    `json:"hotKeys,omitempty"`
}

// Counter returns a counter's value, or 0 if the job did not set it.
func (r *Result) Counter(group, name string) int64 {
	for _, c := range r.Counters {
		if c.Group == group && c.Name == name {
			return c.Value
		}
	}
	return 0
}

// An Attempt is one try at one task.
type Attempt struct {
	Task   string    `json:"task"` // "map 3", "reduce 0"
	Number int       `json:"number"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Failed bool      `json:"failed,omitempty"`
}

// A Partition is the input of one reducer.
type Partition struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
}

// A HotKey is one of the keys with the most records.
type HotKey struct {
	Key     string `json:"key"`
	Records int64  `json:"records"`
}
