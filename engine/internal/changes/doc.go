// Package changes replays sessions' tool calls to tell what they did to files.
//
// The record seldom holds a whole file. An agent reads some lines, replaces a few, and runs
// commands that may rewrite the rest. So a replay keeps a draft of each file in which lines may be
// unknown (draft.go), and notes each reason to doubt it (doubt.go). Nothing with a doubt is complete.
//
//	read lines 10-12         before: ?×9 a b c ?…     now: ?×9 a b c ?…
//	replace "b" by "x\ny"    before: ?×9 a b c ?…     now: ?×9 a x y c ?…
//	read lines 14-15         before: ?×9 a b c d e    now: ?×9 a x y c d e
//
// The last read fills in both sides, since each line remembers where it was before. That is
// enough for a hunk with its true line numbers, though the file was never seen whole.
//
// replay.go puts the calls in order. edit.go, reading.go and shell.go say what each did,
// and file.go applies that. changes.go and recover.go give the answers.
package changes
