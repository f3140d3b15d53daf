package markup

import "strings"

// language is enough of a syntax to colour comments, strings, numbers and keywords.
// Each list is of words with a space on both sides, so the table needs no setting up.
type language struct {
	names        string // its names after a fence, and the extensions of its files
	lineComment  string
	blockComment [2]string
	quotes       string // those that close on their line
	longQuotes   string // those that may span lines, as a list
	keywords     string
	anyCase      bool // of keywords
}

const constants = " true false null nil None True False undefined "

var languages = [...]language{
	{
		names: " go golang ", lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: " ` ",
		keywords: " break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var ",
	},
	{
		names: " js jsx mjs cjs javascript ts tsx mts typescript vue svelte astro ", lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: " ` ",
		keywords: " as async await break case catch class const continue default delete do else enum export extends finally for from function if implements import in instanceof " +
			"interface let new of private public readonly return static switch this throw try type typeof var void while yield ",
	},
	{
		names: " py pyi python python3 ", lineComment: "#", quotes: `"'`, longQuotes: ` """ ''' `,
		keywords: " and as assert async await break class continue def del elif else except finally for from global if import in is lambda not or pass raise return self try while with yield ",
	},
	{
		names: " rs rust ", lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"`,
		keywords: " as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move mut pub ref return self Self static struct super trait type unsafe use where while ",
	},
	{
		names: " c h cc cpp cxx hpp c++ cs csharp java kt kts kotlin swift scala dart php zig proto m mm gradle ", lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: ` """ `,
		keywords: " abstract async auto await bool break case catch char class const continue default define do double else enum extends extension extern final float fn for fun func function guard if " +
			"implements import include int interface let long namespace new override package private protected protocol pub public return self sizeof static struct switch template this throw throws " +
			"try typedef unsigned using val var virtual void when while ",
	},
	{
		names: " rb ruby ex exs elixir ", lineComment: "#", quotes: `"'`,
		keywords: " begin case class def defmodule defp do else elsif end ensure if module require rescue return self unless until when while yield ",
	},
	{
		names: " sh bash zsh shell console fish dockerfile makefile mk ps1 powershell ", lineComment: "#", quotes: `"'`,
		keywords: " case do done elif else esac export fi for function if in local return then until while ",
	},
	{
		names: " sql ", lineComment: "--", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, anyCase: true,
		keywords: " alter and as by create delete drop from group having index insert into join key left limit not on or order primary references select set table union update values where with ",
	},
	{
		names: " lua ", lineComment: "--", quotes: `"'`,
		keywords: " and break do else elseif end for function if in local not or repeat return then until while ",
	},
	{names: " json jsonc jsonl json5 ", lineComment: "//", quotes: `"`},
	{names: " yaml yml toml ini conf env tf hcl nix ", lineComment: "#", quotes: `"'`},
	{names: " css scss less ", blockComment: [2]string{"/*", "*/"}, quotes: `"'`},
	{names: " html xml svg ", blockComment: [2]string{"<!--", "-->"}, quotes: `"`},
}

// languageOf finds a language by its name or by a file's. It is nil for any other.
func languageOf(name string) *language {
	name = strings.ToLower(name[strings.LastIndexAny(name, `./\`)+1:])
	for i := range languages {
		if listed(languages[i].names, name) {
			return &languages[i]
		}
	}
	return nil
}

func listed(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}
