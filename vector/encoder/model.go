// Package encoder runs a BERT or XLM-RoBERTa sentence model in process: text in, unit vector out.
//
// Install converts a model once into a blob file, which Open maps without
// parsing. Its sections, beside those of package tokenizer:
//
//	digest     SHA-256 of the weights, the shape and the vocabulary
//	stamp      sizes and times of the source folder's files, if it was a folder
//	settings   pooling, NUL, query prefix, NUL, passage prefix
//	shape      u32 width, inner width, heads, layers, most tokens; f32 epsilon
//	words      f32 [vocabulary][width]
//	words.bf16 in place of words, if the model came in bfloat16: the high halves of those f32
//	positions  f32 [most tokens][width], with the first token type added
//	norms      f32 gains, then biases: the embeddings', then two for each layer
//	layers     for each layer, packed by package kernel: queries (divided by the
//	           root of a head's width), keys and values as one; the attention's
//	           output; the feed-forward network's two halves
package encoder

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector/hub"
	"ctx/vector/tokenizer"
)

// Default is the model that an empty Spec names.
const Default = hub.Granite

var (
	// ErrNotInstalled means that Install must run first.
	ErrNotInstalled = errors.New("not installed")
	// ErrDamaged marks an installed model that Install must make again.
	ErrDamaged = errors.New("the model cannot be used")
	// ErrUnsupported marks a model that this package cannot run.
	ErrUnsupported = errors.New("unsupported model")
)

var format = blob.Format{Kind: "bert", Version: 1}

// Spec names a model. The other fields, where set, override the model's own; a
// prefix of one space means none.
type Spec struct {
	Model                      string // a name on the hub, or a folder
	Pooling                    string // mean, cls or max
	QueryPrefix, PassagePrefix string
}

// Resolve fills in the default model and makes a folder's path absolute, so
// that the spec means the same from any working directory.
func (s Spec) Resolve() Spec {
	s.Model = cmp.Or(s.Model, Default)
	if hub.IsPinned(s.Model) {
		return s
	}
	if info, err := os.Stat(s.Model); !hub.IsName(s.Model) || err == nil && info.IsDir() {
		if abs, err := filepath.Abs(s.Model); err == nil {
			s.Model = abs
		}
	}
	return s
}

// path is where a resolved spec's model is installed.
func (s Spec) path(modelsDir string) string {
	sum := sha256.Sum256([]byte(s.Model))
	return filepath.Join(modelsDir, filepath.Base(s.Model)+"-"+hex.EncodeToString(sum[:4])+"."+format.Kind)
}

// IsIn reports whether the model has been installed in modelsDir, whatever state it is in now.
func (s Spec) IsIn(modelsDir string) bool { return vfs.Exists(s.Resolve().path(modelsDir)) }

func checkPooling(pooling string) error {
	if !slices.Contains([]string{"mean", "cls", "max"}, pooling) {
		return fmt.Errorf("pooling %q is not mean, cls or max", pooling)
	}
	return nil
}

type shape struct {
	width, inner, heads, layers, maxTokens int
	epsilon                                float32
}

// Model is an open model. It is safe for concurrent use until Close.
type Model struct {
	shape
	file                      *blob.File
	words, halfWords          blob.Section // one is empty
	positions, norms, weights blob.Section
	tokenizer                 *tokenizer.Tokenizer

	id, pooling                string
	queryPrefix, passagePrefix []uint32 // with the opening token
	passes                     sync.Pool
}

// Open maps an installed model.
func Open(modelsDir string, spec Spec) (*Model, error) {
	spec = spec.Resolve()
	f, err := blob.Open(spec.path(modelsDir), format)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, blob.ErrVersion) {
		return nil, fmt.Errorf("model %s is %w", spec.Model, ErrNotInstalled)
	} else if err != nil {
		return nil, markDamage(err)
	}
	m := &Model{
		file: f, words: f.Section("words"), halfWords: f.Section("words.bf16"),
		positions: f.Section("positions"), norms: f.Section("norms"), weights: f.Section("layers"),
	}
	if err := blob.Guard(func() error { return m.load(spec) }); err != nil {
		f.Close()
		return nil, markDamage(err)
	}
	return m, nil
}

func markDamage(err error) error {
	if errors.Is(err, blob.ErrCorrupt) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

func (m *Model) load(spec Spec) error {
	s := blob.Slice[uint32](m.file.Section("shape"), 0, 6)
	m.shape = shape{int(s[0]), int(s[1]), int(s[2]), int(s[3]), int(s[4]), math.Float32frombits(s[5])}
	m.tokenizer = tokenizer.Load(m.file)
	pooling, prefixes, _ := strings.Cut(string(m.file.Section("settings").All()), "\x00")
	query, passage, _ := strings.Cut(prefixes, "\x00")
	m.pooling = cmp.Or(spec.Pooling, pooling)
	m.queryPrefix = m.appendTokens([]uint32{m.tokenizer.First}, cmp.Or(spec.QueryPrefix, query))
	m.passagePrefix = m.appendTokens([]uint32{m.tokenizer.First}, cmp.Or(spec.PassagePrefix, passage))
	if max(len(m.queryPrefix), len(m.passagePrefix)) > m.maxTokens/2 {
		return fmt.Errorf("a prefix takes more than half of the model's %d tokens", m.maxTokens)
	}
	sum := sha256.Sum256(fmt.Append(nil, format.Version, m.file.Section("digest").All(), m.pooling, m.queryPrefix, m.passagePrefix))
	m.id = hex.EncodeToString(sum[:12])
	return checkPooling(m.pooling)
}

// ID is equal for two models only if their vectors can be compared. It changes
// with the weights, the vocabulary, the pooling and the prefixes.
func (m *Model) ID() string { return m.id }

// Dim is the length of the model's vectors.
func (m *Model) Dim() int { return m.width }

// Close unmaps the model.
func (m *Model) Close() { m.file.Close() }
