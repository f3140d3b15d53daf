package testenv

import (
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
)

// OpenSearch returns the URL of an index that does not exist yet, and is deleted after the test.
// CTX_TEST_OPENSEARCH names the cluster, which `.ci/run opensearch` starts for the tests named TestOpenSearch….
func OpenSearch(t testing.TB) string {
	t.Helper()
	cluster := os.Getenv("CTX_TEST_OPENSEARCH")
	if cluster == "" {
		Missing(t, errors.New("CTX_TEST_OPENSEARCH names no cluster"))
	}
	index := cluster + "/ctx-test-" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		req, _ := http.NewRequest(http.MethodDelete, index, nil) // a URL that is not valid has failed the test already
		if resp, err := http.DefaultClient.Do(req); err == nil {
			resp.Body.Close()
		}
	})
	return index
}
