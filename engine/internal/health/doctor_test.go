package health_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/health/doctor"
	"ctx/engine/remedy"
)

func TestAnIndexOfAnOlderVersionIsNoDamage(t *testing.T) {
	h := enginetest.New(t)
	root := filepath.Join(t.TempDir(), "root")
	h.Check(os.CopyFS(root, os.DirFS("../backup/snapshot/testdata/v0.1.0/store")))
	e := h.Open(engine.Options{DataRoot: root})
	advisesAnUpdate := func() bool {
		d, err := e.Doctor(t.Context(), true)
		h.Check(err)
		if !d.Healthy {
			t.Errorf("not healthy: %+v", d.Checks)
		}
		return slices.ContainsFunc(d.Checks, func(c engine.Check) bool {
			return c.Status == doctor.Advice && c.Steps[0].Action == remedy.UpdateIndex
		})
	}
	if !advisesAnUpdate() {
		t.Error("there is no advice")
	}
	status, err := e.Status(t.Context())
	h.Check(err)
	if status.Sessions == 0 || advisesAnUpdate() {
		t.Errorf("the index was not built again: %+v", status)
	}
}
