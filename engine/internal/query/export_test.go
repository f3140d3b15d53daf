package query_test

import (
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestAnExportMasksACredentialBehindAnEncodedColourCode(t *testing.T) {
	const tail = "Zq8Xw3Lm9Kp2Rt7Vb4Nc6Hd1Jf5Gs0Ya8Ue3"
	h := enginetest.New(t)
	h.Transcript("a").Run("echo \x1b[1mghp_"+tail, "", true).Run("echo \x1b[32mgreen ghp_"+tail, "", true)
	h.Refresh()
	var out strings.Builder
	_, err := h.Export(t.Context(), engine.ExportRequest{}, &out)
	h.Check(err)
	if strings.Contains(out.String(), tail[:8]) || !strings.Contains(out.String(), `u001b[32mgreen`) {
		t.Errorf("want no credential, and the codes that hide none as they were:\n%s", &out)
	}
}
