package strategies

var bloomFilter = Mechanism{
	Name:    "bloom",
	Summary: "A Bloom filter turns away ids that don't exist",
	Help: "The filter is built from the database before the run, and asked before each read; only its false positives " +
		"get past. In Redis it costs every read a round trip, all to one shard, and an insert fails if the filter " +
		"can't be reached. If it is lost, the next read starts a rebuild, which scans the table. Deleted rows stay in " +
		"it. A row that it never hears of is \"not found\" for good: one inserted by another service, one lost in a " +
		"failover or, for local filters, one whose message was dropped.",
	Role:  RoleFilter,
	Layer: LayerFilter,
	New:   func(s Setup) Settings { return newFiltering(s, false) },
}
