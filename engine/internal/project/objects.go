package project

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

// objectNames answers "might this repository have that commit" from Git's files.
// Nearly every answer is no, and that spares starting Git, which takes as long as a search.
type objectNames struct {
	dir     string
	width   int                 // of an id, in bytes
	indexes []mmap.MMap         // one for each pack
	loose   map[string][]string // the files in each folder of loose objects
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

func openObjectNames(gitDir string) *objectNames {
	o := &objectNames{dir: filepath.Join(gitDir, "objects"), width: 20, loose: map[string][]string{}}
	if bytes.Contains(readSmall(filepath.Join(gitDir, "config")), []byte("= sha256")) {
		o.width = 32
	}
	for _, name := range namesIn(filepath.Join(o.dir, "pack")) {
		if filepath.Ext(name) == ".idx" {
			o.addIndex(filepath.Join(o.dir, "pack", name))
		}
	}
	return o
}

// addIndex passes over an index that it cannot read, whose commits then go unrecognised.
func (o *objectNames) addIndex(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	index, err := mmap.Map(file, mmap.RDONLY, 0)
	if err == nil {
		o.indexes = append(o.indexes, index)
	}
}

func (o *objectNames) close() {
	for _, index := range o.indexes {
		_ = index.Unmap() // it was only read
	}
}

// has reports whether an object's id starts with those hex digits, of which there are at least two.
func (o *objectNames) has(prefix string) bool {
	folder := prefix[:2]
	if _, listed := o.loose[folder]; !listed {
		o.loose[folder] = namesIn(filepath.Join(o.dir, folder))
	}
	if slices.ContainsFunc(o.loose[folder], func(name string) bool { return strings.HasPrefix(name, prefix[2:]) }) {
		return true
	}
	lowest, err := hex.DecodeString(prefix + strings.Repeat("0", len(prefix)%2))
	return err == nil && slices.ContainsFunc(o.indexes, func(index mmap.MMap) bool {
		return strings.HasPrefix(hex.EncodeToString(o.firstFrom(index, lowest)), prefix)
	})
}

// firstFrom returns the first id in an index that is not below lowest, or nil.
func (o *objectNames) firstFrom(index, lowest []byte) []byte {
	if len(index) < indexHeader || string(index[:len(indexMagic)]) != indexMagic {
		return nil
	}
	ids := index[indexHeader:]
	count := min(int(binary.BigEndian.Uint32(index[indexHeader-4:])), len(ids)/o.width)
	id := func(i int) []byte { return ids[i*o.width : (i+1)*o.width] }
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
