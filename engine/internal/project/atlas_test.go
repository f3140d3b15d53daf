package project

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ctx/engine/record"
)

const shop, blog = "example.com/acme/shop", "example.com/acme/blog"

var laptop, desktop, restored = record.ID{1}, record.ID{2}, record.ID{3}

var machines = Machines{Here: laptop, Known: map[record.ID]Machine{laptop: {}, desktop: {}, restored: {Predecessor: laptop}}}

func inRepository(folder string) Site { return Site{Folder: folder, Flags: record.InRepository} }

// Each case lists its projects. The first site's name is given before a colon.
func TestGrouping(t *testing.T) {
	type project struct {
		name  string
		sites []Site
	}
	cases := map[string]struct {
		projects []project
		links    []record.Link
	}{
		"clones, subfolders and worktrees": {projects: []project{
			{"shop", []Site{
				{Folder: "/src/store", Remote: shop}, {Folder: "/src/store"}, {Folder: "/src/store/web"}, {Folder: "/src/store.worktrees/a"},
				{Folder: `C:/gone`, Remote: shop}, {Folder: "/mnt/c/Gone/web"}, {Remote: shop}, {Folder: "/home/dev/.codex/worktrees/1/store"},
				{Folder: "/tmp/fix", Main: "/src/store/web"}, {Machine: desktop, Folder: "/x", Remote: shop},
			}},
			{"storefront", []Site{{Folder: "/src/storefront"}}},
			{"", []Site{{}}},
		}},
		"worktrees whose main checkout had no session": {projects: []project{
			{"cli", []Site{{Folder: "/src/cli/.worktrees/2"}, {Folder: "/src/cli/.worktrees/dev/fix"}, {Folder: "/src/cli/.claude/worktrees/a"}}},
			{"kiln", []Site{{Folder: "/home/dev/.cursor/worktrees/kiln/a"}, {Folder: "/home/dev/.cursor/worktrees/kiln/b"}}},
		}},
		"a folder that two repositories had": {projects: []project{
			{"shop", []Site{{Folder: "/workspace", Remote: shop}}},
			{"blog", []Site{{Folder: "/workspace", Remote: blog}}},
			{"workspace", []Site{{Folder: "/workspace"}, {Folder: "/workspace/web"}}},
			{"gamma", []Site{{Folder: "/workspace/gamma", Remote: "example.com/acme/gamma"}}},
		}},
		"an equal path on two machines": {projects: []project{
			{"app", []Site{{Machine: laptop, Folder: "/app"}, {Machine: restored, Folder: "/app"}, {Folder: "/app"}}},
			{"app", []Site{{Machine: desktop, Folder: "/app"}}},
		}},
		"a renamed checkout, and a new one in its place": {projects: []project{
			{"new", []Site{{Folder: "/src/old", Mark: 1}, {Folder: "/src/new", Mark: 1}}},
			{"old", []Site{{Folder: "/src/old", Mark: 2}}},
		}},
		"a checkout that was made again": {projects: []project{{"app", []Site{{Folder: "/src/app", Mark: 1}, {Folder: "/src/app", Mark: 2}}}}},
		"a remote that was changed": {projects: []project{
			{"blog", []Site{{Folder: "/src/a", Mark: 1, Remote: shop}, {Folder: "/src/a", Mark: 1, Remote: blog}}},
		}},
		"a fork, and two uses of a template": {projects: []project{
			{"mine", []Site{{Folder: "/a", Remote: "example.com/a/mine", Upstream: shop}, {Folder: "/src/b", Remote: shop}}},
			{"one", []Site{{Folder: "/one", Remote: "example.com/me/one", Upstream: blog}}},
			{"two", []Site{{Folder: "/two", Remote: "example.com/me/two", Upstream: blog}}},
		}},
		"folders above projects": {projects: []project{
			{"dev", []Site{inRepository("/home/dev")}},
			{"work", []Site{{Folder: "/home/dev/work"}}},
			{"alpha", []Site{inRepository("/home/dev/work/alpha"), {Folder: "/home/dev/work/alpha/test"}}},
			{"bravo", []Site{{Folder: "/home/dev/work/bravo"}}},
		}},
		"a link moves only what has no remote": {
			links: []record.Link{{Folder: "/workspace", ToRemote: shop}},
			projects: []project{
				{"shop", []Site{{Folder: "/src/shop", Remote: shop}, {Folder: "/workspace"}, {Machine: desktop, Folder: "/workspace/web"}}},
				{"blog", []Site{{Folder: "/workspace", Remote: blog}}},
			},
		},
		"a link joins a renamed repository": {
			links:    []record.Link{{Remote: blog, ToRemote: shop}},
			projects: []project{{"shop", []Site{{Folder: "/src/shop", Remote: shop}, {Folder: "/a", Remote: blog}, {Folder: "/a"}}}},
		},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range cases {
		var sites []Site
		for _, p := range c.projects {
			sites = append(sites, p.sites...)
		}
		for range 5 {
			random.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
			atlas := NewAtlas(Evidence{Sites: sites, Links: c.links, Machines: machines})
			for _, want := range c.projects {
				got := atlas.Of(want.sites[0])
				if got.Name != want.name || !slices.Equal(got.Sites, slices.SortedFunc(slices.Values(want.sites), compareSites)) {
					t.Errorf("%s: want %s, got %s at %q", name, want.name, got.Name, foldersIn(got.Sites))
				}
			}
		}
	}
}

func foldersIn(sites []Site) string {
	var folders []string
	for _, site := range sites {
		folders = append(folders, site.Folder)
	}
	slices.Sort(folders)
	return strings.Join(folders, " ")
}

func TestSelecting(t *testing.T) {
	atlas := NewAtlas(Evidence{Machines: machines, Sites: []Site{
		{Folder: "/clients/acme", Remote: shop}, {Folder: "/clients/acme/vendor/blog", Remote: blog}, {Folder: "/clone", Remote: shop},
		{Folder: "/clients/other"}, {Folder: "/clients2"}, {Machine: desktop, Folder: "/clients/other"}, {Machine: desktop, Folder: "/far"},
	}})
	at := func(folder string) *Selection { return atlas.At(record.Place{Folder: folder}) }
	for want, selection := range map[string]*Selection{
		"/clients/acme /clone": at("/clients/acme"),
		"/clients/acme /clients/acme/vendor/blog /clients/other": at("/clients"),
		"/clients/acme/vendor/blog":                              atlas.Named("acme/blog"),
		"/far":                                                   at("/far"),
		"":                                                       at("/clients/acme/typo"),
	} {
		recorded := slices.DeleteFunc(selection.Sites(), func(s Site) bool { return !slices.Contains(atlas.Sites, s) })
		if got := foldersIn(recorded); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if near := at("/clients/other").NearMisses(); len(near) != 1 || !near[Site{Machine: desktop, Folder: "/clients/other"}] {
		t.Errorf("near misses: %v", near)
	}
}

func TestASiteSurvivesItsText(t *testing.T) {
	site := Site{laptop, "/a b", "/main", 1 << 60, shop, blog + " x/y", "u", record.PlainFolder}
	if got := ParseSite(site.String()); got != site {
		t.Errorf("got %+v", got)
	}
}
