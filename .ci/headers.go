//go:build ignore

// Headers lists the if and switch statements whose header does something that
// the condition does not test, as in `if a.quiet = true; a.reveal {`. It takes
// Go files as arguments, and fails if it finds any.
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"slices"
)

func main() {
	status := 0
	files := token.NewFileSet()
	flag.Parse() // which takes the "--" that keeps go run from compiling the arguments
	for _, path := range flag.Args() {
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if statement, tested := header(node); statement != nil && !isTested(statement, tested) {
				fmt.Printf("%s: give this statement a line of its own\n", files.Position(statement.Pos()))
				status = 1
			}
		}
	}
	os.Exit(status)
}

// header returns the statement in the header of an if or a switch, and the expressions that it tests.
func header(node ast.Node) (statement ast.Stmt, tested []ast.Expr) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Expr{node.Cond}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			return node.Init, []ast.Expr{node.Tag}
		}
		for _, clause := range node.Body.List {
			tested = append(tested, clause.(*ast.CaseClause).List...)
		}
		return node.Init, tested
	}
	return nil, nil
}

// isTested allows a declaration of something that is tested, and a call whose err or ok is.
func isTested(statement ast.Stmt, tested []ast.Expr) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok {
		return false
	}
	names := map[string]bool{}
	for _, expression := range tested {
		for node := range ast.Preorder(expression) {
			if name, ok := node.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
	}
	if assignment.Tok == token.DEFINE {
		return slices.ContainsFunc(assignment.Lhs, func(e ast.Expr) bool { return names[types.ExprString(e)] })
	}
	_, isCall := assignment.Rhs[0].(*ast.CallExpr)
	last := types.ExprString(assignment.Lhs[len(assignment.Lhs)-1])
	return assignment.Tok == token.ASSIGN && isCall && (last == "err" || last == "ok") && names[last]
}
