package results

// Live describes a run against a real server.
type Live struct {
	Server string `json:"server"`
}

// A LiveRow is what only a live run knows of a Row.
type LiveRow struct{}
