package secret_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"ctx/engine/internal/secret"
)

func TestMaskFieldsReachesEveryString(t *testing.T) {
	type name string
	type inner struct{ Text string }
	value := struct {
		inner
		Named   name
		Pointer *inner
		Nil     *inner
		List    []inner
		Array   [1]string
		Bytes   json.RawMessage
		Map     map[string]inner
		Held    fmt.Stringer
		Boxed   any
		private string
	}{
		inner: inner{"raw"}, Named: "raw", Pointer: &inner{"raw"}, List: []inner{{"raw"}}, Array: [1]string{"raw"},
		Bytes: json.RawMessage(`"raw"`), Map: map[string]inner{"raw": {"raw"}}, Boxed: inner{"raw"}, private: "raw",
	}
	secret.MaskFields(&value, strings.NewReplacer("raw", "masked").Replace)
	encoded, err := json.Marshal(value)
	if err != nil || strings.Contains(string(encoded), "raw") || strings.Count(string(encoded), "masked") != 9 {
		t.Errorf("got %s, %v", encoded, err)
	}
	if value.private != "raw" {
		t.Errorf("a private field became %q", value.private)
	}
}
