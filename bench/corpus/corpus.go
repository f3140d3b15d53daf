// Package corpus generates agent history for benchmarks: a HOME of Claude Code
// and Codex transcripts, the same for the same Spec.
//
// The mix of records, their sizes and the growth of the vocabulary follow
// measurements of 122 MB of public transcripts. The text means nothing.
package corpus

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Spec says what to generate.
type Spec struct {
	Seed  uint64
	Bytes int64
	// Shape is "mixed" for sessions of real sizes, "huge" for a single session,
	// or "tiny" for sessions of one exchange, 500 to the MB.
	Shape string
}

// Manifest describes a generated HOME.
type Manifest struct {
	Spec     Spec
	Sessions int
	Needles  []Needle
}

// Needle is a word that only one session has, at its very end.
type Needle struct {
	Word    string
	Session string // the agent's own id
}

const (
	manifestName = "corpus.json"
	mostNeedles  = 20
	tinySession  = 2000
)

// Generate fills home. The manifest comes last, so a HOME that has one is whole.
func Generate(home string, spec Spec) (Manifest, error) {
	sizes, err := sessionSizes(spec)
	if err != nil {
		return Manifest{}, err
	}
	m := Manifest{Spec: spec, Sessions: len(sizes)}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, size := range sizes {
		s := newSession(spec.Seed, i, i%3 == 2)
		if i%(len(sizes)/mostNeedles+1) == 0 {
			m.Needles = append(m.Needles, Needle{s.needle, s.id})
		}
		workers.Go(func() error { return writeFile(filepath.Join(home, s.path()), s, size) })
	}
	if err := workers.Wait(); err != nil {
		return m, err
	}
	data, err := json.Marshal(m)
	if err != nil {
		return m, err
	}
	return m, os.WriteFile(filepath.Join(home, manifestName), data, 0o600)
}

// Load reads the manifest of a generated HOME. Any other gives fs.ErrNotExist.
func Load(home string) (m Manifest, err error) {
	data, err := os.ReadFile(filepath.Join(home, manifestName))
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

func sessionSizes(spec Spec) (sizes []int64, err error) {
	r := rand.New(rand.NewPCG(spec.Seed, 0))
	for left := spec.Bytes; left > 0; left -= sizes[len(sizes)-1] {
		switch spec.Shape {
		case "mixed":
			sizes = append(sizes, min(left, int64(spread{400e3, 2400e3, 40e6}.draw(r)), spec.Bytes/10+1))
		case "huge":
			sizes = append(sizes, left)
		case "tiny":
			sizes = append(sizes, tinySession)
		default:
			return nil, fmt.Errorf("the shape %q is not mixed, huge or tiny", spec.Shape)
		}
	}
	return sizes, nil
}

func writeFile(path string, s *session, size int64) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	s.write(out, size)
	return errors.Join(out.Flush(), f.Close())
}
