// Package attribution tells which session wrote a line, made a commit or opened a
// pull request, from the sessions' tool calls and from local Git. Where the evidence
// is in doubt it names nobody and says why. Commands are parsed and never run, and
// recorded paths are compared and never opened.
//
// A [Writer] reduces each tool call to facts, and writes them to a file of an [Index]. A [Query]
// weighs the facts only when it is asked, because only then is it known which
// repository is meant and which records are still current.
//
// # From an edit to a verdict
//
// At 10:00 a session working in /home/dev/shop calls its edit tool on cart.go:
//
//	old:  total := sum(items)
//	new:  total := sum(items)
//	      total -= couponDiscount(customer, total)
//
// At 10:05 a person commits the file. When the transcript is imported:
//
//  1. The caller passes the call to [Writer.Add] as an [Activity].
//  2. facts.OfActivity makes one Edited fact of it, with the path, the time and a hash
//     of each new line. The first line is flagged Unchanged, as the old text has it too.
//  3. [Writer.Write] stores the fact under a key made from "cart.go".
//
// Later, somebody calls [Query.File] on cart.go:
//
//  4. findOrigins (origins.go) runs git blame. Each line gets an origin: the commit that
//     introduced it. Our line's origin is the commit of 10:05.
//  5. editsOf (edits.go) looks up the key, and isOurFile (identity.go) checks that
//     /home/dev/shop was a checkout of this repository. noteRemovals (removal.go) finds
//     that no later edit took the line out.
//  6. runs (align.go) matches the edit's hashes against the file's rows, which are its
//     lines that are not blank. It finds one run of two rows.
//  7. overlaps (proof.go) sorts the run's rows by origin. whyNotWriter rules out the
//     first, which the edit did not change. The second was edited before its commit, so it stays.
//  8. measure finds that the commit's parent lacked this row, and weightOf (weight.go)
//     gives it 32, the length of its words. proves accepts that, as the whole hunk is in
//     the file beside the same neighbour. The edit now has a claim to the row.
//  9. decide (judge.go) finds no claim from another session, so the verdict is that this
//     edit wrote the line. The [Match] is [Proven], and cites the call.
//
// Who made the commit is a separate question, which judgeCommit (committer.go) answers.
// Here no session's command did, so the match's CommittedBy is empty.
package attribution

import "ctx/attribution/internal/facts"

// The caller describes its history with these types.
type (
	// Activity is one tool call, with its result.
	Activity = facts.Activity
	// Command is a shell script that an Activity ran.
	Command = facts.Command
	// Edit is a change that an Activity made to a file.
	Edit = facts.Edit
	// Checkout is what a session recorded of the repository where it started.
	Checkout = facts.Checkout
	// Citation names the records of a call and its result, by the caller's numbers.
	Citation = facts.Citation
	// Conventions holds the caller's parsers of remotes and patches.
	Conventions = facts.Conventions
)
