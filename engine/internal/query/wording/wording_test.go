package wording

import "testing"

func TestRequest(t *testing.T) {
	for text, want := range map[string]string{
		"Implement the following plan:\n\n# Plan: Simplify `enable`\n\n## Context\nIt is slow.": "Simplify enable",
		"## Context\n\nThe parser drops tabs.":                                                  "The parser drops tabs.",
		"Hey Claude, can you please add a **retry** to the uploader?":                           "Add a retry to the uploader?",
		"look at [the issue](https://example.com/acme/shop/issues/6) about carts":               "look at the issue about carts",
		"merge https://example.com/acme/shop/pull/53?tab=files, then tag":                       "merge shop/pull/53, then tag",
		"why does /home/dev/work/shop/cart/total.go round down":                                 "why does cart/total.go round down",
		"/tools:brainstorm a cache for the thumbnails":                                          "A cache for the thumbnails",
		"so.c crashes": "so.c crashes",
		"please":       "please",
		"Почему падает сборка? Вчера работало.":                                       "Почему падает сборка? Вчера работало.",
		"Speed up the importer. It takes an hour on the large fixture and blocks CI.": "Speed up the importer.",
	} {
		if got := Request(text, 60); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAssentAndVagueness(t *testing.T) {
	for text, want := range map[string]struct{ assent, vague bool }{
		"Tool loaded.":             {true, true},
		"yes, go ahead with 2":     {true, true},
		"ok commit and push":       {true, true},
		"Please fix these":         {false, true},
		"/clear":                   {false, true},
		"Fix issue 63":             {false, false},
		"yes, and rename the flag": {false, false},
		"续写测试":                     {false, false},
		"Review the code changes against the base branch. Prioritize security.": {false, true},
	} {
		if assent, vague := IsAssent(text), IsVague(text); assent != want.assent || vague != want.vague {
			t.Errorf("%q: assent %t, vague %t", text, assent, vague)
		}
	}
}

func TestSubstance(t *testing.T) {
	for text, want := range map[string]string{
		"Let me start by reading the files.": "",
		"Perfect! Here's a summary of what I did:\n\n## Summary\n- The lock was **held** twice.\n\nWould you like a test?": "The lock was held twice.",
		"Yes. The index was missing. Now let me run the tests:":                                                            "Yes. The index was missing.",
		"Letters are folded.": "Letters are folded.",
	} {
		if got := Substance(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
