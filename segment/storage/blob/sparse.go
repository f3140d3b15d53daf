package blob

import (
	"io"
	"unsafe"
)

// Sparse reads small ranges that are scattered over a large file. It fetches
// pages that were never used through an open handle of the same file, since
// mapping and unmapping them costs several times as much. It serves one goroutine.
type Sparse struct{ pages []byte }

// SparseSlice is Slice, with a result that is valid until sparse is used again.
func SparseSlice[T Number](sparse *Sparse, handle io.ReaderAt, s Section, i, n int) []T {
	f, width := s.file, int(unsafe.Sizeof(T(0)))
	start := s.start + i*width
	first, last := start/pageSize, (start+n*width-1)/pageSize
	if i < 0 || n <= 0 || n > s.size/width-i || f.isChecked(first) && f.isChecked(last) {
		return Slice[T](s, i, n)
	}
	size := min((last+1)*pageSize, len(f.data)) - first*pageSize
	if len(sparse.pages) < size {
		sparse.pages = make([]byte, size)
	}
	pages := sparse.pages[:size]
	if _, err := handle.ReadAt(pages, int64(first*pageSize)); err != nil {
		f.Fail("it was cut short or became unreadable while open")
	}
	for page := first; page <= last; page++ {
		f.checkPage(page, pages[(page-first)*pageSize:])
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&pages[start%pageSize])), n)
}
