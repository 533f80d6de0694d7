package lab

// TraceReports says, line by line, how the experiment's traces were read: what each
// operation became, and what was skipped. It is empty for a plain list of keys.
func (e *Experiment) TraceReports() []string { return e.plan.TraceReports() }
