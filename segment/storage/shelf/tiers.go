package shelf

import "slices"

// Tiers is a policy for merging adjacent files, so that their number grows with
// the logarithm of the data and each byte is rewritten a few times at most.
type Tiers struct {
	Fanout int   // files of a like size that make a merge
	Floor  int64 // smaller files count as this size
	Sealed int64 // a file of this size is never merged again
}

// Pick returns the range of files to merge next, given all their sizes in
// order. The range is empty if no merge is needed.
//
// A run of Fanout or more neighbours is merged when it adds up to over Fanout/2 times its largest
// member. Of those the first goes first, unless a later one's members are under half the size. Merging in
// the middle of many like files would leave runs at both ends that are too short ever to merge.
func (t Tiers) Pick(sizes []int64) (from, to int) {
	best := t.Sealed
	for start := range sizes {
		var sum, largest int64
		for end := start; end < len(sizes) && sizes[end] < best; end++ {
			size := max(sizes[end], t.Floor)
			sum, largest = sum+size, max(largest, size)
			if end-start+1 >= t.Fanout && 2*sum >= int64(t.Fanout+1)*largest {
				from, to = start, end+1
				best = slices.Max(sizes[from:to]) / 2
				break
			}
		}
	}
	return from, to
}
