// Package blob is the container of every immutable file in ctx: named sections,
// a checksum for each page, and a memory map to read them through.
//
// Layout, little-endian:
//
//	sections   each starts at a multiple of 64, zero-padded
//	sums       u64 XXH64 of each 4096-byte page of the sections; the last may be short
//	directory  for each section: u8 name length, name, u64 offset, u64 length
//	trailer    u64 length of the sections
//	           u32 length of the directory
//	           u32 version of the format inside
//	           [4] kind of the format inside
//	           [4] "ctx1"
//	           u64 XXH64 of the directory and the 24 trailer bytes above
//
// Open checks the length and the trailer, so it costs the same for any size. A
// page is checked when it is first read.
//
// Reading does not return errors, which would put a branch in every decoder.
// It must run inside Guard, which turns a bad page or a file truncated while mapped
// into an ErrCorrupt error. A File may be shared by goroutines, each inside its
// own Guard. Slices point into the map: they are read-only, and invalid after Close.
package blob

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"github.com/edsrzf/mmap-go"

	"ctx/segment/storage/vfs"
)

const (
	pageSize    = 4096
	alignment   = 64
	trailerSize = 32
	magic       = "ctx1"
)

// Format names what a file holds.
type Format struct {
	Kind    string // four letters, also the file name's extension
	Version uint32
}

// File is an open container.
type File struct {
	path      string
	mapped    mmap.MMap
	data      []byte // the sections
	sums      []byte
	directory []byte
	checked   []atomic.Uint32 // a bit for each page
}

// Open maps the file at path. Another version of the format is ErrVersion.
// The zero Format accepts any.
func Open(path string, format Format) (*File, error) {
	file, err := vfs.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	if info.Size() < trailerSize {
		return nil, f.Corrupt("it is cut short")
	}
	if f.mapped, err = mmap.MapRegion(file, int(info.Size()), mmap.RDONLY, 0, 0); err != nil {
		return nil, fmt.Errorf("map %s: %w", path, err)
	}
	track(f)
	if err := Guard(func() error { return f.readTrailer(format) }); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) readTrailer(format Format) error {
	le, size := binary.LittleEndian, uint64(len(f.mapped))
	trailer := f.mapped[size-trailerSize:]
	dataSize, directorySize := le.Uint64(trailer), uint64(le.Uint32(trailer[8:]))
	pages := (dataSize + pageSize - 1) / pageSize
	if string(trailer[20:24]) != magic || dataSize > size || dataSize+pages*8+directorySize+trailerSize != size {
		return f.Corrupt("it is cut short or its trailer is wrong")
	}
	footer := f.mapped[dataSize+pages*8 : size-8]
	if xxhash.Sum64(footer) != le.Uint64(trailer[24:]) || format != (Format{}) && string(trailer[16:20]) != format.Kind {
		return f.Corrupt("its trailer fails its checksum")
	}
	if version := le.Uint32(trailer[12:]); format != (Format{}) && version != format.Version {
		return fmt.Errorf("%s has version %d and this ctx reads %d: %w", f.path, version, format.Version, ErrVersion)
	}
	f.data, f.sums, f.directory = f.mapped[:dataSize], f.mapped[dataSize:dataSize+pages*8], footer[:directorySize]
	f.checked = make([]atomic.Uint32, (pages+31)/32)
	return nil
}

// Close unmaps the file.
func (f *File) Close() {
	if f.isInMemory() {
		return
	}
	untrack(f)
	_ = f.mapped.Unmap() // fails only for an address that is not mapped
}

// Path is where the file was opened.
func (f *File) Path() string { return f.path }

// Size is the file's length in bytes.
func (f *File) Size() int64 { return int64(len(f.mapped)) }

// Verify checks every page, and leaves none resident.
func (f *File) Verify() error {
	const step = 2 << 20
	return Guard(func() error {
		for at := 0; at < len(f.data); at += step {
			f.check(at/pageSize, (min(at+step, len(f.data))-1)/pageSize)
			f.Release()
		}
		return nil
	})
}

func (f *File) check(first, last int) {
	for page := first; page <= last; page++ {
		if !f.isChecked(page) {
			f.checkPage(page, f.data[page*pageSize:])
		}
	}
}

func (f *File) isChecked(page int) bool {
	return f.checked[uint(page)/32].Load()&(1<<(uint(page)%32)) != 0
}

// checkPage checks the page that data starts with.
func (f *File) checkPage(page int, data []byte) {
	if xxhash.Sum64(data[:min(pageSize, len(data))]) != binary.LittleEndian.Uint64(f.sums[page*8:]) {
		f.Fail(fmt.Sprintf("the page at byte %d fails its checksum", page*pageSize))
	}
	f.checked[page/32].Or(1 << (page % 32))
}

// Section is a named range of a File.
type Section struct {
	file        *File
	start, size int
}

// Section returns the section of that name, or an empty one.
func (f *File) Section(name string) Section {
	for d := f.directory; len(d) > 0; {
		end := 1 + int(d[0])
		if string(d[1:end]) == name {
			return Section{f, int(binary.LittleEndian.Uint64(d[end:])), int(binary.LittleEndian.Uint64(d[end+8:]))}
		}
		d = d[end+16:]
	}
	return Section{file: f}
}

// Len is the section's length in bytes.
func (s Section) Len() int { return s.size }

// Bytes returns n checked bytes from offset at.
func (s Section) Bytes(at, n int) []byte {
	if at < 0 || n < 0 || n > s.size-at {
		s.file.Fail("an offset points outside its section")
	}
	if n == 0 {
		return nil
	}
	at += s.start
	s.file.check(at/pageSize, (at+n-1)/pageSize)
	return s.file.data[at : at+n : at+n]
}

// All returns the whole section, checked.
func (s Section) All() []byte { return s.Bytes(0, s.size) }

// Number is an element of a stored array.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32
}

// Slice reads s as an array of T and returns n checked elements from index i.
// It casts rather than decodes, because scans must run at memory speed:
// sections are aligned, and every supported processor is little-endian.
func Slice[T Number](s Section, i, n int) []T {
	width := int(unsafe.Sizeof(T(0)))
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s.Bytes(i*width, n*width)))), n)
}

// At reads s as an array of T and returns element i.
func At[T Number](s Section, i int) T {
	width := uint(unsafe.Sizeof(T(0)))
	// An element lies within one page. Columns are read this way, at half the cost of Slice.
	if at := uint(s.start) + uint(i)*width; uint(i) < uint(s.size)/width && s.file.isChecked(int(at/pageSize)) {
		return *(*T)(unsafe.Pointer(&s.file.data[at]))
	}
	return Slice[T](s, i, 1)[0]
}

// AsBytes returns the stored form of values without copying them.
func AsBytes[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// AsString returns b as a string without copying it. It is valid until b changes.
func AsString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
