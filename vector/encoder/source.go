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
	"ctx/vector/tokenizer"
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
	firstPosition                       int // the row of the position table for a text's first token
	vocabulary                          tokenizer.Vocabulary
	pooling, queryPrefix, passagePrefix string
}

func (s source) unsupported(reason error) error {
	return fmt.Errorf("%w %s: %w", ErrUnsupported, s.name, reason)
}

func (s source) describe() (d description, err error) {
	if err := s.readShape(&d); err != nil {
		return d, s.unsupported(err)
	}
	if err := cmp.Or(s.readVocabulary(&d), s.readPooling(&d), s.readPrefixes(&d)); err != nil {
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
		Padding       *int     `json:"pad_token_id"`
		Epsilon       float32  `json:"layer_norm_eps"`
		TrainedLength int      `json:"max_seq_length"`
	}
	if err := cmp.Or(readJSON(s, "config.json", &c), readJSON(s, "sentence_bert_config.json", &c)); err != nil {
		return err
	}
	if c.Type == "xlm-roberta" { // it counts positions from one past the padding token's id
		d.firstPosition = *cmp.Or(c.Padding, new(1)) + 1
	}
	positions := c.Positions - d.firstPosition
	d.shape = shape{c.Width, c.Inner, c.Heads, c.Layers, min(positions, cmp.Or(c.TrainedLength, positions)), cmp.Or(c.Epsilon, 1e-12)}
	switch architecture := strings.Join(c.Architectures, ", "); {
	case c.Type == "":
		return errors.New("it has no config.json that names a model_type")
	case c.Type != "bert" && c.Type != "xlm-roberta":
		return fmt.Errorf("its type is %q, and ctx runs \"bert\" and \"xlm-roberta\"", c.Type)
	case strings.Contains(architecture, "Classification"):
		return fmt.Errorf("it is a classifier (%q), not a sentence model", architecture)
	case !strings.HasPrefix(cmp.Or(c.Activation, "gelu"), "gelu"):
		return fmt.Errorf("its activation is %q, and ctx runs \"gelu\"", c.Activation)
	case cmp.Or(c.PositionType, "absolute") != "absolute":
		return fmt.Errorf("its positions are %q, and ctx runs \"absolute\"", c.PositionType)
	case min(c.Width, c.Inner, c.Heads, c.Layers) < 1 || max(c.Width, c.Inner, c.Heads, c.Layers) > 1<<15 || d.maxTokens < 8 || d.firstPosition < 0:
		return errors.New("a size in its config.json is missing or out of range")
	case c.Width%(c.Heads*kernel.Lanes) != 0 || c.Inner%kernel.Lanes != 0:
		return fmt.Errorf("the widths of its heads and its inner layer are not multiples of %d", kernel.Lanes)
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
