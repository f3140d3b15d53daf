package modeltest

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
)

// Hub answers as the Hugging Face hub would if it held one model: folder, under
// that name. Serve it with httptest and set HF_ENDPOINT to the server's address.
func Hub(name, folder string) http.Handler {
	const revision = "0123456789abcdef0123456789abcdef01234567"
	mux, files := http.NewServeMux(), os.DirFS(folder)
	mux.HandleFunc("/api/models/"+name+"/revision/main", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"sha": %q}`, revision)
	})
	mux.HandleFunc("/api/models/"+name+"/tree/"+revision, func(w http.ResponseWriter, _ *http.Request) {
		var entries []string
		_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
			if data, err := fs.ReadFile(files, path); err == nil {
				entries = append(entries, listing(path, data))
			}
			return nil
		})
		fmt.Fprintf(w, "[%s]", strings.Join(entries, ","))
	})
	prefix := "/" + name + "/resolve/" + revision + "/"
	mux.Handle(prefix, http.StripPrefix(prefix, http.FileServerFS(files)))
	return mux
}

func listing(path string, data []byte) string {
	hash := fmt.Sprintf(`"oid": "%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
	if strings.HasSuffix(path, ".safetensors") {
		hash = fmt.Sprintf(`"oid": "%040d", "lfs": {"oid": "%x"}`, 0, sha256.Sum256(data))
	}
	return fmt.Sprintf(`{"type": "file", "path": %q, "size": %d, %s}`, path, len(data), hash)
}
