package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/edsrzf/mmap-go"
)

// ObjectNames answers "might this repository have that commit" from Git's files. Nearly every commit
// in a history is another repository's, and Git takes a hundred times as long to say so.
type ObjectNames struct {
	dir     string
	indexes []packIndex
	loose   map[string][]string // the files in each folder of loose objects
	partial bool                // the repository may have objects besides these
}

// packIndex lists the objects of one pack.
type packIndex struct {
	mapped mmap.MMap
	width  int // of an id, in bytes
}

// A pack's index, in version 2, starts
//
//	[8]        "\xfftOc", then the version as a big-endian u32
//	256 × u32  for each first byte, the number of ids that start with it or a lower one
//	ids        sorted
const (
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	indexHeader = len(indexMagic) + 256*4
)

// OpenObjectNames reads the repository whose own folder, which its worktrees share, is gitDir.
func OpenObjectNames(gitDir string) *ObjectNames {
	o := &ObjectNames{dir: filepath.Join(gitDir, "objects"), loose: map[string][]string{}}
	o.partial = len(namesIn(o.dir)) == 0 || slices.Contains(namesIn(filepath.Join(o.dir, "info")), "alternates")
	for _, name := range namesIn(filepath.Join(o.dir, "pack")) {
		if filepath.Ext(name) == ".idx" && !o.addIndex(name) {
			o.partial = true
		}
	}
	return o
}

// addIndex takes a name such as pack-ID.idx, and reports whether it could read that file.
func (o *ObjectNames) addIndex(name string) bool {
	file, err := os.Open(filepath.Join(o.dir, "pack", name))
	if err != nil {
		return false
	}
	defer file.Close()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return false
	}
	id := strings.TrimSuffix(name[strings.LastIndexByte(name, '-')+1:], ".idx")
	o.indexes = append(o.indexes, packIndex{mapped, len(id) / 2})
	return (len(id) == 40 || len(id) == 64) && len(mapped) >= indexHeader && bytes.HasPrefix(mapped, []byte(indexMagic))
}

// Close releases the files.
func (o *ObjectNames) Close() {
	for _, index := range o.indexes {
		_ = index.mapped.Unmap() // it was only read
	}
}

// MayHave is false only if prefix is hex digits with which no object's id starts.
func (o *ObjectNames) MayHave(prefix string) bool {
	prefix = strings.ToLower(prefix)
	lowest, err := hex.DecodeString(prefix + strings.Repeat("0", len(prefix)%2))
	if o.partial || err != nil || len(prefix) < 2 {
		return true
	}
	folder := prefix[:2]
	if _, listed := o.loose[folder]; !listed {
		o.loose[folder] = namesIn(filepath.Join(o.dir, folder))
	}
	if slices.ContainsFunc(o.loose[folder], func(name string) bool { return strings.HasPrefix(name, prefix[2:]) }) {
		return true
	}
	return slices.ContainsFunc(o.indexes, func(index packIndex) bool {
		return strings.HasPrefix(hex.EncodeToString(index.firstFrom(lowest)), prefix)
	})
}

// firstFrom returns the first id that is not below lowest, or nil.
func (x packIndex) firstFrom(lowest []byte) []byte {
	ids := x.mapped[indexHeader:]
	count := min(int(binary.BigEndian.Uint32(x.mapped[indexHeader-4:])), len(ids)/x.width)
	id := func(i int) []byte { return ids[i*x.width : (i+1)*x.width] }
	at := sort.Search(count, func(i int) bool { return bytes.Compare(id(i), lowest) >= 0 })
	if at == count {
		return nil
	}
	return id(at)
}

func namesIn(dir string) (names []string) {
	if folder, err := os.Open(dir); err == nil {
		names, _ = folder.Readdirnames(0) // what could be listed counts
		folder.Close()
	}
	return names
}
