// Package project answers "which project is this event in" for every command.
//
// It works in two steps. At import, a [Trail] records a record.Place for each
// folder that a session worked in: what .git said while it still existed, and
// what the transcript shows. When asked, an [Atlas] groups those places into
// projects, from what was recorded alone.
//
// For example, these four places are one project, "shop":
//
//	/src/shop                 on disk, with the remote example.com/acme/shop
//	/src/shop.worktrees/cart  gone before the import; its path names /src/shop
//	/workspace                in a container; `git push` printed the same remote
//	/src/shop/web             recorded by an agent that knows nothing of Git
//
// A fifth at /workspace with another remote is another project.
//
// Some words that the package uses:
//   - A site is a place without the details that differ between sessions; all folders of a checkout are one site.
//   - A mark identifies one .git folder on one disk, and stays the same when the checkout is moved.
//   - A folder's key is the same for every spelling of its path; see [Key].
//   - A link is the user's statement that a folder or a remote belongs to a project.
package project
