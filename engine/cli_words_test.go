package engine_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheEngineNamesNoCommandOfTheCLI(t *testing.T) {
	command := regexp.MustCompile("`ctx [a-z]")
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		// The skill and a resumed session's brief are texts for an agent, and tell it how to use the command line.
		isForAnAgent := filepath.Base(path) == "skill.go" || filepath.Base(path) == "brief.go"
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || isForAnAgent {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if text, ok := node.(*ast.BasicLit); ok && command.MatchString(text.Value[1:]) {
				t.Errorf("%s has %s: give the error a remedy, and put that in words in package render", path, text.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
