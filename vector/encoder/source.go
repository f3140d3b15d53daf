package encoder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ctx/vector/kernel"
	"ctx/vector/wordpiece"
)

const weightsFile = "model.safetensors"

func descriptionFiles() []string {
	return []string{
		"config.json", "modules.json", "sentence_bert_config.json", "config_sentence_transformers.json",
		"1_Pooling/config.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt",
	}
}

// source is a model as the transformers and sentence-transformers libraries save it.
type source struct{ name, folder string }

// description is all of a model but its weights.
type description struct {
	shape
	vocabulary                          wordpiece.Vocabulary
	pooling, queryPrefix, passagePrefix string
}

func (s source) unsupported(reason error) error {
	return fmt.Errorf("%w %s: %w", ErrUnsupported, s.name, reason)
}

func (s source) describe() (d description, err error) {
	if err := s.readShape(&d); err != nil {
		return d, s.unsupported(err)
	}
	if err := cmp.Or(s.readVocabulary(&d.vocabulary), s.readPooling(&d), s.readPrefixes(&d)); err != nil {
		return d, s.unsupported(err)
	}
	return d, nil
}

// readText returns a file as UTF-8, or nothing if it is absent.
func (s source) readText(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(s.folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// readJSON leaves into as it is if the file is absent.
func readJSON[T any](s source, name string, into *T) error {
	data, err := s.readText(name)
	if err == nil && data != nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (s source) readShape(d *description) error {
	var c struct {
		Type          string   `json:"model_type"`
		Architectures []string `json:"architectures"`
		Activation    string   `json:"hidden_act"`
		PositionType  string   `json:"position_embedding_type"`
		Width         int      `json:"hidden_size"`
		Inner         int      `json:"intermediate_size"`
		Heads         int      `json:"num_attention_heads"`
		Layers        int      `json:"num_hidden_layers"`
		Positions     int      `json:"max_position_embeddings"`
		Epsilon       float32  `json:"layer_norm_eps"`
		TrainedLength int      `json:"max_seq_length"`
	}
	if err := cmp.Or(readJSON(s, "config.json", &c), readJSON(s, "sentence_bert_config.json", &c)); err != nil {
		return err
	}
	d.shape = shape{c.Width, c.Inner, c.Heads, c.Layers, min(c.Positions, cmp.Or(c.TrainedLength, c.Positions)), cmp.Or(c.Epsilon, 1e-12)}
	switch architecture := strings.Join(c.Architectures, ", "); {
	case c.Type == "":
		return errors.New("it has no config.json that names a model_type")
	case c.Type != "bert":
		return fmt.Errorf("its type is %q, and ctx runs \"bert\"", c.Type)
	case strings.Contains(architecture, "Classification"):
		return fmt.Errorf("it is a classifier (%q), not a sentence model", architecture)
	case !strings.HasPrefix(cmp.Or(c.Activation, "gelu"), "gelu"):
		return fmt.Errorf("its activation is %q, and ctx runs \"gelu\"", c.Activation)
	case cmp.Or(c.PositionType, "absolute") != "absolute":
		return fmt.Errorf("its positions are %q, and ctx runs \"absolute\"", c.PositionType)
	case min(c.Width, c.Inner, c.Heads, c.Layers) < 1 || max(c.Width, c.Inner, c.Heads, c.Layers) > 1<<15 || d.maxTokens < 8:
		return errors.New("a size in its config.json is missing or out of range")
	case c.Width%(c.Heads*kernel.Lanes) != 0 || c.Inner%kernel.Lanes != 0:
		return fmt.Errorf("the widths of its heads and its inner layer are not multiples of %d", kernel.Lanes)
	}
	return nil
}

func (s source) readVocabulary(v *wordpiece.Vocabulary) error {
	options := struct {
		LowerCase    bool  `json:"do_lower_case"`
		StripAccents *bool `json:"strip_accents"`
		SplitChinese bool  `json:"tokenize_chinese_chars"`
	}{true, nil, true}
	var tokenizer struct {
		Model struct {
			Type  string
			Vocab json.RawMessage // its shape depends on the type
		}
	}
	if err := cmp.Or(readJSON(s, "tokenizer_config.json", &options), readJSON(s, "tokenizer.json", &tokenizer)); err != nil {
		return err
	}
	*v = wordpiece.Vocabulary{
		First: "[CLS]", Last: "[SEP]", Unknown: "[UNK]",
		LowerCase: options.LowerCase, StripAccents: *cmp.Or(options.StripAccents, &options.LowerCase), SplitChinese: options.SplitChinese,
	}
	if tokenizer.Model.Vocab == nil {
		lines, err := s.readText("vocab.txt")
		if err != nil || lines == nil {
			return cmp.Or(err, errors.New("it has neither tokenizer.json nor vocab.txt"))
		}
		for line := range strings.Lines(string(lines)) {
			v.Pieces = append(v.Pieces, strings.TrimRight(line, "\r\n"))
		}
		return nil
	}
	var ids map[string]int
	if cmp.Or(tokenizer.Model.Type, "WordPiece") != "WordPiece" || json.Unmarshal(tokenizer.Model.Vocab, &ids) != nil {
		return fmt.Errorf("its tokenizer is %s, and ctx runs WordPiece", cmp.Or(tokenizer.Model.Type, "of another kind"))
	}
	v.Pieces = make([]string, len(ids))
	for piece, id := range ids {
		if id < 0 || id >= len(ids) {
			return errors.New("the ids in its tokenizer.json have gaps")
		}
		v.Pieces[id] = piece
	}
	return nil
}

func (s source) readPooling(d *description) error {
	var modules []struct{ Type string }
	var settings map[string]json.RawMessage
	if err := cmp.Or(readJSON(s, "modules.json", &modules), readJSON(s, "1_Pooling/config.json", &settings)); err != nil {
		return err
	}
	for _, m := range modules {
		if !slices.Contains([]string{".Transformer", ".Pooling", ".Normalize"}, path.Ext(m.Type)) {
			return fmt.Errorf("it has a module of type %q", m.Type)
		}
	}
	var modes []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value := string(settings[key])
		if key == "pooling_mode" {
			modes = append(modes, strings.Trim(value, `"`))
		} else if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == "true" {
			modes = append(modes, strings.TrimSuffix(strings.TrimSuffix(mode, "_tokens"), "_token"))
		}
	}
	d.pooling = cmp.Or(strings.Join(modes, "+"), "mean")
	return checkPooling(d.pooling)
}

func (s source) readPrefixes(d *description) error {
	var c struct {
		Prompts struct{ Query, Document, Passage string }
	}
	// The E5 family states its prefixes only in prose.
	if strings.Contains("-"+strings.ToLower(filepath.Base(s.name))+"-", "-e5-") {
		d.queryPrefix, d.passagePrefix = "query: ", "passage: "
	}
	err := readJSON(s, "config_sentence_transformers.json", &c)
	d.queryPrefix = cmp.Or(c.Prompts.Query, d.queryPrefix)
	d.passagePrefix = cmp.Or(c.Prompts.Document, c.Prompts.Passage, d.passagePrefix)
	return err
}
