package strategies

var cuckooFilter = Mechanism{
	Name:    "cuckoo",
	Summary: "A cuckoo filter turns away ids that don't exist, deleted ones too",
	Help: "It works and fails as bloom does, but a delete takes the row out again. Beyond its capacity it never forgets " +
		"a row; it lets more and more through instead.",
	Role:  RoleFilter,
	Layer: LayerFilter,
	New:   func(s Setup) Settings { return newFiltering(s, true) },
}
