package agents

// A call has its id in field 1, and then one field for its tool. So has a result,
// under other numbers from 11 on.
//
//	2 shell   call: 1 command. Result: 5 finished (1 output, 2 exit code), 4.1 output so far, 6 denied
//	3 search  call: 1 query, 3 folder. Result as for read
//	5 read    call: 1.1 files. Result: 1.1 files (1 path, 2 text), 3.1.2 the same
//	6 edit    call: 1 summary, 2 (1 path, 2 old, 3 new), 3 (1 path, 2 content), 5 (1 path, 3 hunks (3 old, 4 new))
//	9 grep    call: 1 patterns, 2 folder. Result: 1.1.1 paths
//	12 MCP    call: 1 name, 2 arguments. Result (16): 1.1 items (1.1 text, 3.2.1 a resource's)
//
// Most results have an error's message in 2.1.

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

type warpArguments struct {
	Summary string     `json:"summary,omitempty"`
	Query   string     `json:"query,omitempty"`
	Folder  string     `json:"directory,omitempty"`
	Files   []string   `json:"files,omitempty"`
	Edits   []fileEdit `json:"edits,omitempty"`
}

// warpCall returns no name for the tools that concern only Warp's server or its screen.
func warpCall(call proto) (name, arguments string) {
	var a warpArguments
	for tag, field := range call.fields() {
		body := field.bytes
		switch tag {
		case 2:
			return "run_shell_command", commandArguments(body.text(1))
		case 12:
			return cmp.Or(body.text(1), "call_mcp_tool"), protoStruct(proto(body.text(2)), 0)
		case 3:
			name, a.Query, a.Folder = "search_codebase", body.text(1), body.text(3)
		case 5:
			name = "read_files"
			for file := range body.all(1) {
				a.Files = append(a.Files, file.text(1))
			}
		case 6:
			name, a.Summary, a.Edits = "apply_file_diffs", body.text(1), warpEdits(body)
		case 9, 10, 15:
			name, a.Folder = "file_glob", body.text(2)
			if tag == 9 {
				name = "grep"
			}
			for pattern := range body.all(1) {
				a.Query = provider.Join(a.Query, string(pattern))
			}
		}
	}
	return name, asArguments(a)
}

func warpEdits(diffs proto) (edits []fileEdit) {
	for tag, field := range diffs.fields() {
		file := field.bytes
		switch tag {
		case 2:
			edits = append(edits, fileEdit{Path: file.text(1), Old: file.text(2), New: file.text(3)})
		case 3:
			edits = append(edits, fileEdit{Path: file.text(1), Content: file.text(2)})
		case 5:
			for hunk := range file.all(3) {
				edits = append(edits, fileEdit{Path: cmp.Or(file.text(2), file.text(1)), Old: hunk.text(3), New: hunk.text(4)})
			}
		}
	}
	return edits
}

func warpResult(base record.Event, result proto) record.Event {
	e := provider.Result(base, result.text(1), "", 0)
	var texts []string
	for tag, field := range result.fields() {
		body := field.bytes
		switch tag {
		case 2:
			texts = append(texts, cmp.Or(body.text(5, 1), body.text(4, 1), body.text(1)))
			if body.has(6) {
				e.Status = record.Failed
			} else if !body.has(4) {
				provider.SetExit(&e, cmp.Or(body.int(5, 2), body.int(2)))
			}
		case 14:
			e.Status, e.Flags = record.Failed, record.Interrupted
		case 3, 5, 6, 9, 10, 16, 19:
			e.Status = provider.StatusOf(!body.has(2))
			if e.Status == record.Failed {
				texts = append(texts, body.text(2, 1))
			}
			for item := range proto(cmp.Or(body.text(1), body.text(3))).all(1) {
				texts = append(texts, warpItem(tag, item, body.has(3)))
			}
		}
	}
	e.Text = strings.Join(texts, "\n")
	return e
}

// warpItem returns the text of one thing that a tool found.
func warpItem(tool int, item proto, wrapped bool) string {
	if wrapped {
		item = proto(item.text(2))
	}
	switch tool {
	case 3, 5:
		return provider.Join(item.text(1), item.text(2))
	case 10:
		return string(item)
	case 16:
		return cmp.Or(item.text(1, 1), item.text(3, 2, 1))
	}
	return item.text(1)
}

// protoStruct returns a google.protobuf.Struct as JSON.
func protoStruct(object proto, depth int) string {
	var members []string
	for entry := range object.all(1) {
		members = append(members, asArguments(entry.text(1))+":"+protoValue(proto(entry.text(2)), depth+1))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func protoValue(value proto, depth int) string {
	for tag, field := range value.fields() {
		switch {
		case depth > 100:
		case tag == 2:
			return cmp.Or(asArguments(math.Float64frombits(field.number)), "null")
		case tag == 3:
			return asArguments(field.bytes)
		case tag == 4:
			return strconv.FormatBool(field.number != 0)
		case tag == 5:
			return protoStruct(field.bytes, depth)
		case tag == 6:
			var items []string
			for item := range field.bytes.all(1) {
				items = append(items, protoValue(item, depth+1))
			}
			return "[" + strings.Join(items, ",") + "]"
		}
	}
	return "null"
}
