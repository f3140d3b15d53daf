package warp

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
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/protobuf"
	"ctx/engine/record"
)

type callArguments struct {
	Summary string          `json:"summary,omitempty"`
	Query   string          `json:"query,omitempty"`
	Folder  string          `json:"directory,omitempty"`
	Files   []string        `json:"files,omitempty"`
	Edits   []emit.FileEdit `json:"edits,omitempty"`
}

// readCall returns no name for the tools that concern only Warp's server or its screen.
func readCall(call protobuf.Message) (name, arguments string) {
	var a callArguments
	for tag, field := range call.Fields() {
		body := field.Bytes
		switch tag {
		case 2:
			return "run_shell_command", emit.CommandArguments(body.Text(1))
		case 12:
			return cmp.Or(body.Text(1), "call_mcp_tool"), protoStruct(protobuf.Message(body.Text(2)), 0)
		case 3:
			name, a.Query, a.Folder = "search_codebase", body.Text(1), body.Text(3)
		case 5:
			name = "read_files"
			for file := range body.All(1) {
				a.Files = append(a.Files, file.Text(1))
			}
		case 6:
			name, a.Summary, a.Edits = "apply_file_diffs", body.Text(1), readEdits(body)
		case 9, 10, 15:
			name, a.Folder = "file_glob", body.Text(2)
			if tag == 9 {
				name = "grep"
			}
			for pattern := range body.All(1) {
				a.Query = provider.Join(a.Query, string(pattern))
			}
		}
	}
	return name, emit.AsArguments(a)
}

func readEdits(diffs protobuf.Message) (edits []emit.FileEdit) {
	for tag, field := range diffs.Fields() {
		file := field.Bytes
		switch tag {
		case 2:
			edits = append(edits, emit.FileEdit{Path: file.Text(1), Old: file.Text(2), New: file.Text(3)})
		case 3:
			edits = append(edits, emit.FileEdit{Path: file.Text(1), Content: file.Text(2)})
		case 5:
			for hunk := range file.All(3) {
				edits = append(edits, emit.FileEdit{Path: cmp.Or(file.Text(2), file.Text(1)), Old: hunk.Text(3), New: hunk.Text(4)})
			}
		}
	}
	return edits
}

func readResult(base record.Event, result protobuf.Message) record.Event {
	e := provider.Result(base, result.Text(1), "", 0)
	var texts []string
	for tag, field := range result.Fields() {
		body := field.Bytes
		switch tag {
		case 2:
			texts = append(texts, cmp.Or(body.Text(5, 1), body.Text(4, 1), body.Text(1)))
			if body.Has(6) {
				e.Status = record.Failed
			} else if !body.Has(4) {
				provider.SetExit(&e, cmp.Or(body.Int(5, 2), body.Int(2)))
			}
		case 14:
			e.Status, e.Flags = record.Failed, record.Interrupted
		case 3, 5, 6, 9, 10, 16, 19:
			e.Status = provider.StatusOf(!body.Has(2))
			if e.Status == record.Failed {
				texts = append(texts, body.Text(2, 1))
			}
			for item := range protobuf.Message(cmp.Or(body.Text(1), body.Text(3))).All(1) {
				texts = append(texts, itemText(tag, item, body.Has(3)))
			}
		}
	}
	e.Text = strings.Join(texts, "\n")
	return e
}

// itemText returns the text of one thing that a tool found.
func itemText(tool int, item protobuf.Message, wrapped bool) string {
	if wrapped {
		item = protobuf.Message(item.Text(2))
	}
	switch tool {
	case 3, 5:
		return provider.Join(item.Text(1), item.Text(2))
	case 10:
		return string(item)
	case 16:
		return cmp.Or(item.Text(1, 1), item.Text(3, 2, 1))
	}
	return item.Text(1)
}

// protoStruct returns a google.protobuf.Struct as JSON.
func protoStruct(object protobuf.Message, depth int) string {
	var members []string
	for entry := range object.All(1) {
		members = append(members, emit.AsArguments(entry.Text(1))+":"+protoValue(protobuf.Message(entry.Text(2)), depth+1))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func protoValue(value protobuf.Message, depth int) string {
	for tag, field := range value.Fields() {
		switch {
		case depth > 100:
		case tag == 2:
			return cmp.Or(emit.AsArguments(math.Float64frombits(field.Number)), "null")
		case tag == 3:
			return emit.AsArguments(field.Bytes)
		case tag == 4:
			return strconv.FormatBool(field.Number != 0)
		case tag == 5:
			return protoStruct(field.Bytes, depth)
		case tag == 6:
			var items []string
			for item := range field.Bytes.All(1) {
				items = append(items, protoValue(item, depth+1))
			}
			return "[" + strings.Join(items, ",") + "]"
		}
	}
	return "null"
}
