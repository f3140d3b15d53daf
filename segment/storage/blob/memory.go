package blob

import (
	"bytes"
	"math"
)

// memory takes the place of a Writer's file.
type memory struct{ bytes.Buffer }

func (*memory) Sync() error  { return nil }
func (*memory) Close() error { return nil }

// InMemory returns a container that never touches the disk, with the sections that write gives it.
func InMemory(format Format, write func(*Writer)) *File {
	stored := new(memory)
	w := &Writer{file: stored, format: format}
	write(w)
	w.writeFooter()
	f := &File{mapped: stored.Bytes()}
	_ = f.readTrailer(format) // it was written just now
	for i := range f.checked {
		f.checked[i].Store(math.MaxUint32)
	}
	return f
}

func (f *File) isInMemory() bool { return f.path == "" }
