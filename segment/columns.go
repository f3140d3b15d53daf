package segment

import (
	"strconv"

	"ctx/segment/storage/blob"
)

// Column describes a number that every document has.
type Column struct {
	Name  string
	Width int // 1, 2, 4 or 8 bytes; higher bits of a value are dropped
	// Sorted also stores the documents in order of value, leaving out value 0.
	Sorted bool
}

type column struct {
	width  int
	values blob.Section
	order  // if it is sorted
}

func sectionOf(kind string, column int) string { return kind + " " + strconv.Itoa(column) }

func openColumns(file *blob.File, schema []Column) []column {
	columns := make([]column, len(schema))
	for i, c := range schema {
		section := func(kind string) blob.Section { return file.Section(sectionOf(kind, i)) }
		columns[i] = column{width: c.Width, values: section("values")}
		if c.Sorted {
			columns[i].order = order{section("order"), section("fences"), section("hints")}
		}
	}
	return columns
}

func (c *column) value(doc uint32) uint64 {
	switch c.width {
	case 1:
		return uint64(blob.At[uint8](c.values, int(doc)))
	case 2:
		return uint64(blob.At[uint16](c.values, int(doc)))
	case 4:
		return uint64(blob.At[uint32](c.values, int(doc)))
	}
	return blob.At[uint64](c.values, int(doc))
}

// Value returns a document's value in a column.
func (ix *Index) Value(column int, doc uint32) uint64 {
	i := ix.segmentOf(doc)
	return ix.segments[i].columns[column].value(doc - ix.bases[i])
}
