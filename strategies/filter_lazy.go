package strategies

// A lazyFilter answers as the filter of its shape would, but hashes nothing until it has to. A scan
// adds the ids from 1 up, and no filter denies an id that it was given, so most runs never need the bits.
type lazyFilter struct {
	shape FilterShape
	// The ids from 1 to known are in it for sure.
	known int64
	built Filter // or nil, while those are all that it has
}

func (f *lazyFilter) build() Filter {
	if f.built == nil {
		f.built = f.shape.empty()
		for id := range f.known {
			f.built.Add(id + 1)
		}
	}
	return f.built
}

func (f *lazyFilter) Add(id int64) {
	if f.built == nil && id == f.known+1 {
		f.known++
		return
	}
	f.build().Add(id)
}

func (f *lazyFilter) Remove(id int64) {
	if f.shape.Cuckoo {
		f.build().Remove(id)
		f.known = 0 // it may have taken any id's fingerprint
	}
}

func (f *lazyFilter) Has(id int64) bool { return id > 0 && id <= f.known || f.build().Has(id) }

func (f *lazyFilter) Clone() Filter {
	clone := *f
	if f.built != nil {
		clone.built = f.built.Clone()
	}
	return &clone
}
