package resume

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// gemini is the layout of Gemini CLI: tmp/PROJECT/chats/session-TIME-SHORT.jsonl, where
// SHORT is the start of the id. The file tmp/PROJECT/.project_root names the project's folder.
type gemini struct{}

const (
	geminiTime    = "2006-01-02T15-04"
	geminiShortID = 8
	geminiMarker  = ".project_root"
)

func (gemini) folder() agenthome.Folder { return agenthome.Gemini }

func (gemini) newID() string { return uuid.NewString() }

func (gemini) find(home, id string) []string {
	return glob(home, "tmp/*/chats/session-*-"+id[:geminiShortID]+".json*")
}

func (gemini) opens(home, cwd, transcript string) bool {
	return filepath.Dir(transcript) == filepath.Join(geminiProject(home, cwd), "chats")
}

func (gemini) path(home, cwd, id string, began time.Time) string {
	return filepath.Join(geminiProject(home, cwd), "chats", "session-"+began.UTC().Format(geminiTime)+"-"+id[:geminiShortID]+".jsonl")
}

func (gemini) timeIn(stored string) (time.Time, bool) {
	return timeAfter(stored, "session-", geminiTime)
}

// By the marker Gemini adopts a project that its projects.json lacks, so ctx need not change that file.
func (gemini) prepare(home, cwd string) []file {
	marker := filepath.Join(geminiProject(home, cwd), geminiMarker)
	if vfs.Exists(marker) {
		return nil
	}
	return []file{{marker, func(w io.Writer) error {
		_, err := io.WriteString(w, geminiSpelling(cwd))
		return err
	}}}
}

func (gemini) sidePath(transcript, id, stored string) string {
	chats := filepath.Dir(transcript)
	return cmp.Or(
		below(filepath.Join(chats, id), stored, "/chats/"+id+"/"),
		below(filepath.Join(filepath.Dir(chats), "tool-outputs", "session-"+id), stored, "/tool-outputs/session-"+id+"/"))
}

func geminiSpelling(folder string) string {
	if runtime.GOOS == "windows" {
		return strings.ToLower(folder)
	}
	return folder
}

// geminiProject returns the folder of Gemini's data for cwd: the one that it has, or else a free one.
func geminiProject(home, cwd string) string {
	cwd = geminiSpelling(cwd)
	ownerOf := func(project string) string {
		owner, _ := provider.ReadText(filepath.Join(project, geminiMarker), 4096) // without one, the folder is free
		return strings.TrimSpace(owner)
	}
	var taken []string
	for folder, name := range provider.ReadJSON(filepath.Join(home, "projects.json")).Get("projects").Fields() {
		project := filepath.Join(home, "tmp", name.Str())
		if folder == cwd && isPlainName(name.Str()) && cmp.Or(ownerOf(project), cwd) == cwd {
			return project
		}
		taken = append(taken, project)
	}
	for _, marker := range glob(home, "tmp/*/"+geminiMarker, "history/*/"+geminiMarker) {
		project := filepath.Join(home, "tmp", filepath.Base(filepath.Dir(marker)))
		if ownerOf(filepath.Dir(marker)) == cwd {
			return project
		}
		taken = append(taken, project)
	}
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(cwd)), func(r rune) bool { return !isAlphanumeric(r) })
	first := filepath.Join(home, "tmp", cmp.Or(strings.Join(words, "-"), "project"))
	project := first
	for n := 1; slices.Contains(taken, project); n++ {
		project = first + "-" + strconv.Itoa(n)
	}
	return project
}

type geminiHeader struct {
	Session     string `json:"sessionId"`
	ProjectHash string `json:"projectHash"`
	Started     string `json:"startTime"`
	Updated     string `json:"lastUpdated"`
	Kind        string `json:"kind"`
}

type geminiLine struct {
	ID        string      `json:"id"`
	Timestamp string      `json:"timestamp"`
	Type      string      `json:"type"`
	Content   []textBlock `json:"content"`
}

func (gemini) encode(t transcript) content {
	hash := sha256.Sum256([]byte(t.cwd))
	header := geminiHeader{t.id, hex.EncodeToString(hash[:]), t.timestamp(), t.timestamp(), "main"}
	lines := make([]geminiLine, len(t.messages))
	for i, m := range t.messages {
		lines[i] = geminiLine{uuid.NewString(), t.timestamp(), "user", []textBlock{{Text: m.text}}}
		if m.role == record.Assistant {
			lines[i].Type = "gemini"
		} else if strings.HasPrefix(m.text, "/") || strings.HasPrefix(m.text, "?") { // it would drop that as one of its own commands
			lines[i].Content[0].Text = "> " + m.text
		}
	}
	return jsonLines(&header, lines)
}
