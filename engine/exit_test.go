package engine_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// engineMethods returns the exported methods of Engine, from the source.
func engineMethods(t *testing.T) (methods []*ast.FuncDecl) {
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if ok && method.Recv != nil && method.Name.IsExported() && types.ExprString(method.Recv.List[0].Type) == "*Engine" {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

// exitOf returns the call that a method must defer, or "" if its results hold no text.
func exitOf(method *ast.FuncDecl) string {
	if method.Type.Results == nil {
		return ""
	}
	var pointers []string
	for _, result := range method.Type.Results.List {
		if slices.Contains([]string{"bool", "int", "*Engine"}, types.ExprString(result.Type)) {
			continue
		}
		if len(result.Names) == 0 {
			pointers = append(pointers, "&aNamedResult")
		}
		for _, name := range result.Names {
			pointers = append(pointers, "&"+name.Name)
		}
	}
	if len(pointers) == 0 {
		return ""
	}
	return "e.exit(" + strings.Join(pointers, ", ") + ")"
}

func TestEveryCallLeavesByTheExit(t *testing.T) {
	// These give back only what the caller passed to Open, and it must be exact.
	ownOptions := []string{"Root"}
	// These also write to a stream or call a function, and mask what they hand over themselves.
	streaming := []string{"Export", "ExportViews", "ExportSteps", "ClaimServer", "ShowSessionPages", "WriteOriginal", "RunDaemon"}
	methods := engineMethods(t)
	if len(methods) < 40 {
		t.Fatalf("found only %d methods", len(methods))
	}
	for _, method := range methods {
		name := method.Name.Name
		if want := exitOf(method); want != "" && !slices.Contains(ownOptions, name) {
			if first, ok := method.Body.List[0].(*ast.DeferStmt); !ok || types.ExprString(first.Call) != want {
				t.Errorf("Engine.%s must begin with `defer %s`", name, want)
			}
		}
		ast.Inspect(method.Type, func(node ast.Node) bool {
			expression, ok := node.(ast.Expr)
			if !ok || node == method.Type || slices.Contains(streaming, name) {
				return true
			}
			for _, way := range []string{"func(", "chan", "<-chan", "io.", "iter."} {
				if strings.HasPrefix(types.ExprString(expression), way) && types.ExprString(expression) != "io.Reader" {
					t.Errorf("Engine.%s hands text over through %s: pass each piece through e.exit, and list the method here", name, way)
				}
			}
			return true
		})
	}
}

const githubToken = "ghp_" + "Zk3vQ9mXw7RtB2nLp5HsD8fJc4YgA6eUo1Ti"

func TestRevealHoldsForOneRequest(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("use " + githubToken)
	h.Refresh()
	for i, e := range []*engine.Engine{h.Reveal(), h.Engine, h.Reveal().Masked()} {
		shown, err := e.ShowSession(engine.ShowRequest{ID: "a"})
		h.Check(err)
		if revealed := strings.Contains(shown.Events[0].Text, githubToken); revealed != (i == 0) {
			t.Errorf("engine %d gave %q", i, shown.Events[0].Text)
		}
	}
}

func TestAnErrorIsMaskedAndKeepsItsKind(t *testing.T) {
	h := enginetest.New(t)
	_, err := h.Import(t.Context(), engine.ImportRequest{Path: filepath.Join(h.Dir, githubToken)})
	if !errors.Is(err, engine.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if strings.Contains(err.Error(), githubToken) {
			t.Errorf("got %v", err)
		}
	}
}
