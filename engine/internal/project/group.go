package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ctx/engine/record"
)

// This file has the rules that join sites into projects. They run from the
// strongest evidence to the weakest, and a weak rule never joins two remotes:
//
//  1. The same remote, or the same repository on a disk.
//  2. The user's links.
//  3. The same folder on one machine, a worktree and its main checkout, or a folder inside a checkout.
//  4. A worktree whose path gives only a repository's name.

// grouping is a union-find over sites.
type grouping struct {
	machines Machines
	lines    map[record.ID]record.ID // answers of machines.Line
	nodes    []*node
	byFolder map[machineFolder][]*node
	bySite   map[Site]*node
	byRemote map[string]*node
}

type machineFolder struct {
	line record.ID
	key  string
}

type node struct {
	Site
	folder     machineFolder
	layout     layout
	implied    bool // no session was there: it is the main checkout of a worktree, or the end of a link
	isWorktree bool // some session knew its folder as a worktree or a clone
	linked     bool // the user has said where it belongs, so no weaker rule applies

	follows *node // nil for the leader of a group
	remote  bool  // of a leader: its group has a remote
}

func (n *node) leader() *node {
	for n.follows != nil {
		n.follows = cmp.Or(n.follows.follows, n.follows)
		n = n.follows
	}
	return n
}

func (n *node) join(other *node) {
	a, b := n.leader(), other.leader()
	if a != b {
		a.follows = b
		b.remote = b.remote || a.remote
	}
}

// joinWeakly joins two groups unless each has a remote.
func (n *node) joinWeakly(other *node) {
	if !n.leader().remote || !other.leader().remote {
		n.join(other)
	}
}

func newGrouping(evidence Evidence) *grouping {
	count := len(evidence.Sites)
	g := &grouping{
		machines: evidence.Machines,
		lines:    map[record.ID]record.ID{},
		byRemote: map[string]*node{},
		byFolder: make(map[machineFolder][]*node, count),
		bySite:   make(map[Site]*node, count),
	}
	for _, site := range slices.SortedFunc(slices.Values(evidence.Sites), compareSites) {
		g.add(site).implied = false
	}
	for _, pair := range evidence.Same {
		g.add(pair[0]).join(g.add(pair[1]))
	}
	return g
}

// add returns a site's node, which starts as an implied one.
func (g *grouping) add(site Site) *node {
	if n := g.bySite[site]; n != nil {
		return n
	}
	line, known := g.lines[site.Machine]
	if !known {
		line = g.machines.Line(site.Machine)
		g.lines[site.Machine] = line
	}
	n := &node{Site: site, folder: machineFolder{line, Key(site.Folder)}, implied: true, remote: site.Remote != ""}
	if site.Main == "" && site.Mark == 0 {
		n.layout = layoutOf(site.Folder)
	}
	n.isWorktree = n.layout.name != ""
	g.nodes = append(g.nodes, n)
	g.bySite[site] = n
	g.byFolder[n.folder] = append(g.byFolder[n.folder], n)
	return n
}

// mainOf returns the node of the main checkout of a worktree, or nil.
func (g *grouping) mainOf(n *node) *node {
	main := cmp.Or(n.Main, n.layout.main)
	if main == "" {
		return nil
	}
	return g.add(Site{Machine: n.Machine, Folder: main, Mark: n.Mark, Remote: n.Remote, Flags: record.InRepository})
}

func (g *grouping) joinByRemoteAndMark() {
	byMark := map[uint64]*node{}
	for _, n := range g.nodes {
		for _, remote := range n.remotes() {
			g.byRemote[remote] = cmp.Or(g.byRemote[remote], n)
			n.join(g.byRemote[remote])
		}
		if n.Mark != 0 {
			byMark[n.Mark] = cmp.Or(byMark[n.Mark], n)
			n.join(byMark[n.Mark])
		}
	}
	// Two different programs that began from one template have the same upstream. So an upstream
	// joins a fork only to a repository that sessions have worked on, and not to other forks.
	for _, n := range g.nodes {
		if upstream := g.byRemote[n.Upstream]; upstream != nil {
			n.join(upstream)
		}
	}
}

func (g *grouping) joinByLink(links []record.Link) {
	// What a link covers is decided before any is applied, so that their order does not matter.
	covered := make([][]*node, len(links))
	for i, link := range links {
		covered[i] = g.coveredBy(link)
	}
	for i, link := range links {
		if len(covered[i]) == 0 {
			continue
		}
		target := g.byRemote[link.ToRemote]
		if target == nil {
			target = g.add(Site{Machine: link.ToMachine, Folder: link.ToFolder, Remote: link.ToRemote, Flags: record.InRepository})
		}
		for _, n := range covered[i] {
			n.linked = n.folder != target.folder || n.Remote != target.Remote
			n.join(target)
		}
	}
}

// coveredBy returns the nodes that a link moves. Containers use one folder for many repositories. So a link for
// a folder moves the nodes there that have no remote, and the ones with a remote only if there are no others.
func (g *grouping) coveredBy(link record.Link) []*node {
	var withRemote, without, below []*node
	key := Key(link.Folder)
	for _, n := range g.nodes {
		switch {
		case link.Remote != "" && n.Remote == link.Remote, key != "" && n.folder.key == key && n.leader().remote:
			withRemote = append(withRemote, n)
		case key != "" && n.folder.key == key:
			without = append(without, n)
		case Within(n.folder.key, key) && !n.isKnown():
			below = append(below, n)
		}
	}
	if len(without) > 0 {
		return append(without, below...)
	}
	return append(withRemote, below...)
}

// joinByFolder is rule 3 at the top of this file.
func (g *grouping) joinByFolder() {
	for i := 0; i < len(g.nodes); i++ { // mainOf adds nodes
		if n := g.nodes[i]; !n.linked {
			if main := g.mainOf(n); main != nil {
				n.join(main)
				for _, peer := range g.byFolder[n.folder] {
					peer.isWorktree = true
				}
			}
		}
	}
	moved := g.movedMarks()
	// Outer folders go first, so that an inner one finds them already grouped.
	outerFirst := func(a, b *node) int { return cmp.Compare(len(a.folder.key), len(b.folder.key)) }
	for _, n := range slices.SortedStableFunc(slices.Values(g.nodes), outerFirst) {
		if n.linked || n.leader().remote {
			continue
		}
		peers := g.byFolder[n.folder]
		if n.folder.key != "" {
			if owner := soleOwner(peers, n, moved); owner != nil {
				n.joinWeakly(owner)
				continue
			}
		}
		for _, peer := range peers {
			if !peer.leader().remote && !peer.linked && !differ(n, peer, moved) && (n.folder.key != "" || n.Mark == peer.Mark) {
				n.join(peer)
			}
		}
		if !slices.ContainsFunc(peers, func(peer *node) bool { return peer.isKnown() || peer.Flags.Has(record.PlainFolder) }) {
			g.joinEnclosing(n)
		}
	}
}

// movedMarks returns the marks of the main checkouts that were seen in more than one folder.
func (g *grouping) movedMarks() map[uint64]bool {
	first, moved := map[uint64]machineFolder{}, map[uint64]bool{}
	for _, n := range g.nodes {
		if n.Mark == 0 || n.Main != "" {
			continue
		}
		first[n.Mark] = cmp.Or(first[n.Mark], n.folder)
		moved[n.Mark] = moved[n.Mark] || first[n.Mark] != n.folder
	}
	return moved
}

// differ reports two different repositories that had the same folder one after the other, because one of them was
// moved away. Without a move, a new .git in a folder is taken for the same project, cloned again or restored.
func differ(a, b *node, moved map[uint64]bool) bool {
	return a.Mark != 0 && b.Mark != 0 && a.Mark != b.Mark && (moved[a.Mark] || moved[b.Mark])
}

// soleOwner returns a node of the one group with a remote among peers, or nil if there are none or several.
func soleOwner(peers []*node, n *node, moved map[uint64]bool) (owner *node) {
	for _, peer := range peers {
		if !peer.leader().remote || differ(n, peer, moved) {
			continue
		}
		if owner != nil && owner.leader() != peer.leader() {
			return nil
		}
		owner = peer
	}
	return owner
}

// joinEnclosing joins a node to the nearest repository above it. If several
// had that folder, it joins the sessions there whose repository is unknown.
func (g *grouping) joinEnclosing(n *node) {
	for above := parent(n.folder.key); above != "" && !isShared(above); above = parent(above) {
		peers := g.byFolder[machineFolder{n.folder.line, above}]
		if !slices.ContainsFunc(peers, (*node).isRepository) {
			continue
		}
		if owner := soleOwner(peers, n, nil); owner != nil {
			n.joinWeakly(owner)
		} else if at := slices.IndexFunc(peers, func(peer *node) bool { return !peer.leader().remote }); at >= 0 {
			n.join(peers[at])
		}
		return
	}
}

// joinByName is rule 4 at the top of this file.
func (g *grouping) joinByName() {
	type machineName struct {
		line record.ID
		name string
	}
	var worktrees []*node
	for _, n := range g.nodes {
		if n.layout.name != "" && !n.linked && !n.leader().remote && !n.Flags.Has(record.PlainFolder) {
			worktrees = append(worktrees, n)
		}
	}
	if len(worktrees) == 0 {
		return
	}
	named := map[machineName][]*node{} // a node of each group that goes by the name
	note := func(n *node, name string) {
		key := machineName{n.folder.line, strings.ToLower(name)}
		if !slices.ContainsFunc(named[key], func(other *node) bool { return other.leader() == n.leader() }) {
			named[key] = append(named[key], n)
		}
	}
	for _, n := range g.nodes {
		if n.Remote != "" {
			note(n, path.Base(n.Remote))
		}
		if n.layout == (layout{}) && n.Main == "" {
			note(n, path.Base(n.Folder))
		}
	}
	first := map[machineName]*node{}
	for _, n := range worktrees {
		key := machineName{n.folder.line, strings.ToLower(n.layout.name)}
		first[key] = cmp.Or(first[key], n)
		n.joinWeakly(first[key])
		if len(named[key]) == 1 {
			n.joinWeakly(named[key][0])
		}
	}
}
