package agents

import (
	"archive/zip"
	"io"
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
)

const chatgptSample = `[{"id":"s","title":"Kettle","create_time":1780000000.5,"mapping":{
"d":{"parent":"c","message":{"author":{"role":"tool","name":"python"},"content":{"content_type":"execution_output","text":"100"}}},
"c":{"parent":"a","message":{"author":{"role":"assistant"},"create_time":1780000003,"recipient":"python","content":{"content_type":"code","text":"boil()"}}},
"b":{"parent":"a","message":{"author":{"role":"assistant"},"create_time":1780000002,"content":{"content_type":"thoughts","thoughts":[{"content":"A first try."}]}}},
"a":{"parent":"root","message":{"author":{"role":"user"},"content":{"parts":[{"content_type":"image_asset_pointer","size_bytes":9},"How hot?"]}}},
"root":{"parent":null,"message":null}}}]`

const claudeExportSample = `[{"uuid":"s","name":"Kettle","created_at":"2026-06-01T10:00:00Z","chat_messages":[
{"uuid":"b","sender":"assistant","created_at":"2026-06-01T10:00:02Z","text":"Hot.","content":[{"type":"tool_use","name":"repl","input":{"code":"boil()"}},
{"type":"tool_result","name":"repl","content":[{"type":"text","text":"100"}]},{"type":"token_budget"},{"type":"text","text":"Hot."}]},
{"uuid":"a","sender":"human","created_at":"2026-06-01T10:00:01Z","text":"How hot?","content":[{"type":"text","text":""}],
"attachments":[{"file_name":"log.txt","extracted_content":"it boiled"}]}]}]`

func zipOf(t *testing.T, namesAndTexts ...string) string {
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for i := 0; i < len(namesAndTexts); i += 2 {
		file, err := archive.Create(namesAndTexts[i])
		if err == nil {
			_, err = io.WriteString(file, namesAndTexts[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestExportsAreReadFromTheirZips(t *testing.T) {
	downloads := t.TempDir()
	chatgpt := zipOf(t, "user.json", `{"email":"hush"}`, "conversations-000.json", chatgptSample, "conversations-001.json", "[]")
	providertest.Write(t, downloads, "1.zip", chatgpt)
	providertest.Write(t, downloads, "2.zip", zipOf(t, "data/conversations.json", claudeExportSample, "data/users.json", "[]"))
	providertest.Write(t, downloads, "3.zip", zipOf(t, "photo.jpg", "x"))
	sources, err := Detect(downloads)
	if err != nil || len(sources) != 2 {
		t.Fatalf("found %v, %v", sources, err)
	}
	for i, text := range []string{chatgptSample, claudeExportSample} {
		name, zipped := sources[i].Provider.Name, providertest.New(t)
		zipped.Read(sources[i])
		providertest.Golden(t, name, zipped)
		providertest.Equal(t, zipped, providertest.Load(t, Named(name), map[string]string{"conversations.json": text}))
	}

	cut := providertest.New(t).Import(Named("chatgpt-export"), providertest.Write(t, downloads, "1.zip", chatgpt[:200]))
	if cut.Problems()["damaged or half-downloaded zip: zip: not a valid zip file"] != 1 {
		t.Error(cut.Problems())
	}
}
