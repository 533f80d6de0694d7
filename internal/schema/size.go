package schema

// ParseSize reads a number of bytes as an experiment file would have it, for a flag.
func ParseSize(text string) (int64, error) { return parseSize(ParseValue(text, Pos{})) }
