package encoder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ctx/vector/tokenizer"
)

// tokenizerFile is what matters of tokenizer.json.
type tokenizerFile struct {
	Model struct {
		Type         string
		Vocab        json.RawMessage // its shape depends on the type
		ByteFallback bool            `json:"byte_fallback"`
	}
	Added []struct {
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer   tokenizerStep
	PreTokenizer tokenizerStep `json:"pre_tokenizer"`
}

// tokenizerStep is a normaliser or a pre-tokenizer, or a sequence of them.
type tokenizerStep struct {
	Type                       string
	Normalizers, PreTokenizers []tokenizerStep
	CharsMap                   []byte `json:"precompiled_charsmap"`
	Pattern                    struct{ Regex string }
}

func (s tokenizerStep) flatten() (steps []tokenizerStep) {
	if s.Type != "Sequence" && s.Type != "" {
		return []tokenizerStep{s}
	}
	for _, step := range slices.Concat(s.Normalizers, s.PreTokenizers) {
		steps = append(steps, step.flatten()...)
	}
	return steps
}

func (s source) readVocabulary(d *description) (err error) {
	var file tokenizerFile
	if err := readJSON(s, "tokenizer.json", &file); err != nil {
		return err
	}
	switch kind := cmp.Or(file.Model.Type, "WordPiece"); kind {
	case "WordPiece":
		d.vocabulary, err = s.readWordPiece(file)
	case "Unigram":
		d.vocabulary, err = readUnigram(file)
	default:
		err = fmt.Errorf("its tokenizer is %s, and ctx runs WordPiece and Unigram", kind)
	}
	return err
}

func (s source) readWordPiece(file tokenizerFile) (v tokenizer.WordPiece, err error) {
	options := struct {
		LowerCase    bool  `json:"do_lower_case"`
		StripAccents *bool `json:"strip_accents"`
		SplitChinese bool  `json:"tokenize_chinese_chars"`
	}{true, nil, true}
	if err := readJSON(s, "tokenizer_config.json", &options); err != nil {
		return v, err
	}
	v = tokenizer.WordPiece{LowerCase: options.LowerCase, StripAccents: *cmp.Or(options.StripAccents, &options.LowerCase), SplitChinese: options.SplitChinese}
	if file.Model.Vocab == nil {
		lines, err := s.readText("vocab.txt")
		if err != nil || lines == nil {
			return v, cmp.Or(err, errors.New("it has neither tokenizer.json nor vocab.txt"))
		}
		for line := range strings.Lines(string(lines)) {
			v.Pieces = append(v.Pieces, strings.TrimRight(line, "\r\n"))
		}
		return v, nil
	}
	var ids map[string]int
	if json.Unmarshal(file.Model.Vocab, &ids) != nil {
		return v, errors.New("its tokenizer is of another kind, and ctx runs WordPiece and Unigram")
	}
	v.Pieces = make([]string, len(ids))
	for piece, id := range ids {
		if id < 0 || id >= len(ids) {
			return v, errors.New("the ids in its tokenizer.json have gaps")
		}
		v.Pieces[id] = piece
	}
	return v, nil
}

func readUnigram(file tokenizerFile) (v tokenizer.Unigram, err error) {
	if file.Model.ByteFallback {
		return v, errors.New("its tokenizer spells unknown characters in bytes")
	}
	for _, step := range slices.Concat(file.Normalizer.flatten(), file.PreTokenizer.flatten()) {
		switch {
		case step.Type == "Precompiled":
			v.CharsMap = step.CharsMap
		case step.Type == "Metaspace", step.Type == "WhitespaceSplit", step.Type == "Strip",
			step.Type == "Replace" && step.Pattern.Regex == " {2,}": // these add up to splitting at spaces
		default:
			return v, fmt.Errorf("its tokenizer has a step of type %q", step.Type)
		}
	}
	for _, token := range file.Added {
		if token.Special {
			v.Controls = append(v.Controls, token.Content)
		}
	}
	var entries [][2]json.RawMessage // a piece and its score
	if err := json.Unmarshal(file.Model.Vocab, &entries); err != nil {
		return v, fmt.Errorf("tokenizer.json: %w", err)
	}
	v.Pieces, v.Scores = make([]string, len(entries)), make([]float64, len(entries))
	for id, entry := range entries {
		if err := cmp.Or(json.Unmarshal(entry[0], &v.Pieces[id]), json.Unmarshal(entry[1], &v.Scores[id])); err != nil {
			return v, fmt.Errorf("tokenizer.json: piece %d: %w", id, err)
		}
	}
	return v, nil
}
