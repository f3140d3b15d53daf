package semantic

import (
	"ctx/vector"
	"ctx/vector/encoder"
)

// centreOf returns the point from which the prefilter takes a model's signs: the
// mean vector of some everyday messages. The mean of each file's own vectors would
// estimate a little better, but results would then depend on how they were batched.
func centreOf(model *encoder.Model) ([]float32, error) {
	vectors, err := model.Passages([]string{
		"Please fix the failing test and run the suite again.",
		"I'll read the file first to see how it is structured.",
		"The build passes now. I updated the config and the README.",
		"Why does this command return an error?",
		"Let me check the git status and the recent commits.",
		"Done. Here is a summary of the changes that I made.",
		"The function returns nil when the request times out.",
		"Add an option to the CLI and document it.",
		"Now I need to look at the existing implementation.",
		"Review the diff for bugs, then open a pull request.",
		"The server logs show that the database query failed.",
		"That did not work. Try another approach.",
		"Install the package and import the module in src/main.ts.",
		"The plan has three steps: design, implement and verify.",
		"Users can change this setting on the project page.",
		"Yes, go ahead.",
	})
	return vector.Mean(vectors), err
}
