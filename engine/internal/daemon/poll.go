package daemon

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ctx/engine/internal/project"
)

const (
	pollEvery = time.Second
	// hotPaths is how many of a place's newest files and folders are looked at every time.
	hotPaths = 32
	// After a walk of a whole place, the poller waits walkShare times as long as the walk took.
	walkShare = 4000
	// missingEvery is how often a place that does not exist is looked for, if the folder above it seems unchanged.
	missingEvery = 30 * time.Second
)

// poller finds the changes in one place where the system cannot report them. Agents usually write
// where they wrote last, so it checks those paths often and the whole place seldom.
type poller struct {
	place    string
	skip     func(folder string) bool
	seen     map[string]look
	hot      []string
	nextWalk time.Time
	// Most places do not exist. For those, only the nearest existing folder above is checked, and many share it.
	above    string
	aboveWas look
}

// look is what one check saw of a file or a folder.
type look struct {
	size, modified int64
	folder         bool
}

// lookAt returns the zero look for what is not there.
func lookAt(path string) look {
	info, err := os.Stat(path)
	if err != nil {
		return look{}
	}
	return look{info.Size(), info.ModTime().UnixNano(), info.IsDir()}
}

func newPoller(place string, skip func(string) bool) *poller {
	p := &poller{place: place, skip: skip}
	p.walk(func(string) {})
	return p
}

// poll checks the place once. above caches this round's looks at the folders above missing places, for all pollers.
func (p *poller) poll(above map[string]look, changed func(string)) {
	if len(p.seen) == 0 {
		if _, known := above[p.above]; !known {
			above[p.above] = lookAt(p.above)
		}
		if above[p.above] != p.aboveWas {
			p.nextWalk = time.Time{}
		}
	}
	for _, path := range p.hot {
		switch now, before := lookAt(path), p.seen[path]; {
		case now == before:
		case now.folder || before.folder: // something came or went
			p.nextWalk = time.Time{}
		default:
			p.seen[path] = now
			changed(path)
		}
	}
	if time.Now().After(p.nextWalk) {
		p.walk(changed)
	}
}

func (p *poller) walk(changed func(string)) {
	began, before := time.Now(), p.seen
	p.above = nearestAbove(p.place)
	p.aboveWas = lookAt(p.above)
	p.seen = make(map[string]look, len(before))
	_ = walk(p.place, p.skip, func(path string, _, _ bool) error { // walk fails only if this function does
		p.seen[path] = lookAt(path)
		return nil
	})
	if wal := lookAt(p.place + walSuffix); wal != (look{}) {
		p.seen[p.place+walSuffix] = wal
	}
	for path, now := range p.seen {
		if !now.folder && now != before[path] {
			changed(path)
		}
	}
	for path, was := range before {
		if _, still := p.seen[path]; !still && was != (look{}) {
			changed(path)
		}
	}
	if len(p.seen) == 0 {
		p.hot, p.nextWalk = nil, time.Now().Add(missingEvery)
		return
	}
	newest := slices.SortedFunc(maps.Keys(p.seen), func(a, b string) int {
		return cmp.Compare(p.seen[b].modified, p.seen[a].modified)
	})
	p.hot = append([]string{p.place}, newest[:min(len(newest), hotPaths)]...)
	p.nextWalk = time.Now().Add(walkShare * time.Since(began))
}

// walk visits top and all that the import would find under it, each folder
// before it is listed. It follows links, but not in circles.
func walk(top string, skip func(folder string) bool, visit func(path string, folder, link bool) error) error {
	followed := map[string]bool{}
	var enter func(path string, kind fs.FileMode) error
	enter = func(path string, kind fs.FileMode) error {
		link := kind&fs.ModeSymlink != 0
		if link {
			target, err := filepath.EvalSymlinks(path)
			parent, _ := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil || followed[target] || project.Within(parent, target) {
				return nil
			}
			followed[target] = true
			if lookAt(target).folder {
				kind = fs.ModeDir
			}
		}
		if name := filepath.Base(path); name == ".git" || name == "node_modules" || kind.IsDir() && skip(path) {
			return nil
		}
		if err := visit(path, kind.IsDir(), link); err != nil || !kind.IsDir() {
			return err
		}
		entries, _ := os.ReadDir(path) // the import reports what cannot be listed
		for _, entry := range entries {
			if err := enter(filepath.Join(path, entry.Name()), entry.Type()); err != nil {
				return err
			}
		}
		return nil
	}
	info, err := os.Lstat(top)
	if err != nil {
		return nil
	}
	return enter(top, info.Mode())
}
