package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func TestChartLabelsEachRatio(t *testing.T) {
	const results = `goos: linux
BenchmarkSearch/a<b-2   5   4.0 ms   12.5 worst-x-empty   4.25 x-empty
BenchmarkSearch/engine-2   5   0.3 ms
BenchmarkUnwanted-2   5   3 x-empty
BenchmarkImport   1   20.1 %-of-raw   1.5 x-zstd
`
	var svg strings.Builder
	if err := run(strings.NewReader(results), &svg, "Search|Import"); err != nil {
		t.Fatal(err)
	}
	var image struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &image); err != nil {
		t.Fatal(err)
	}
	labels := slices.DeleteFunc(image.Texts, func(text string) bool { return strings.HasPrefix(text, "Time as") })
	if want := []string{"Search/a<b", "4.25×, worst 12.5×", "Import", "1.5×"}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}
