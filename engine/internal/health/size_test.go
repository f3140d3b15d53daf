package health_test

import (
	"os"
	"path/filepath"
	"testing"

	"ctx/engine/enginetest"
)

func TestStatusMeasuresTheWholeRoot(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("hello")
	h.Refresh()
	before, err := h.Status(t.Context())
	h.Check(err)
	other := filepath.Join(h.Root(), "other")
	h.Check(os.Mkdir(other, 0o700))
	h.Check(os.WriteFile(filepath.Join(other, "model"), make([]byte, 1000), 0o600))
	packs, err := filepath.Glob(filepath.Join(h.Root(), "search", "lexical", "*.pack"))
	h.Check(err)
	h.Check(os.Link(packs[0], filepath.Join(other, filepath.Base(packs[0]))))
	after, err := h.Status(t.Context())
	h.Check(err)
	if before.RootBytes <= before.Bytes || after.RootBytes != before.RootBytes+1000 {
		t.Errorf("a root with %d bytes in Core has %d, and with 1,000 more and a link %d", before.Bytes, before.RootBytes, after.RootBytes)
	}
}
