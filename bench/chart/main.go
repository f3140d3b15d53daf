// Chart draws the ratios in the output of the benchmarks as an SVG image:
//
//	go test -run - -bench . ./bench > results.txt
//	go run ./bench/chart [PATTERN] < results.txt > docs/performance.svg
//
// There is a panel for each baseline, and in it a bar for each benchmark whose
// name matches the pattern.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// bar is a benchmark's time as a multiple of its baseline's. Worst may be 0.
type bar struct {
	name          string
	median, worst float64
}

type panel struct {
	baseline string
	bars     []bar
}

func main() {
	log.SetFlags(0)
	if err := run(os.Stdin, os.Stdout, strings.Join(os.Args[1:], "|")); err != nil {
		log.Fatal(err)
	}
}

func run(in io.Reader, out io.Writer, pattern string) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	results, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	panels := parse(string(results), wanted)
	if len(panels) == 0 {
		return errors.New("the input has no such benchmark with a ratio")
	}
	_, err = io.WriteString(out, draw(panels))
	return err
}

// parse reads lines such as "BenchmarkSearch/all-2  5  4.1 x-empty  9.0 worst-x-empty".
func parse(results string, wanted *regexp.Regexp) (panels []panel) {
	line := regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s.*?([\d.]+) x-(\S+)`)
	worst := regexp.MustCompile(`([\d.]+) worst-x-`)
	for text := range strings.Lines(results) {
		m := line.FindStringSubmatch(text)
		if m == nil || !wanted.MatchString(m[1]) {
			continue
		}
		b := bar{name: m[1]}
		b.median, _ = strconv.ParseFloat(m[2], 64) // the patterns match only numbers
		if w := worst.FindStringSubmatch(text); w != nil {
			b.worst, _ = strconv.ParseFloat(w[1], 64)
		}
		i := slices.IndexFunc(panels, func(p panel) bool { return p.baseline == m[3] })
		if i < 0 {
			i, panels = len(panels), append(panels, panel{baseline: m[3]})
		}
		panels[i].bars = append(panels[i].bars, b)
	}
	return panels
}

func draw(panels []panel) string {
	const width, left, span, row = 820, 240, 420.0, 22
	titles := map[string]string{
		"empty": "an empty Go program", "zstd": "zstd -3 -T1 on the same files", "import": "the first import",
		"at-once": "the same search on a store imported at once", "read": "one pass over as many bytes", "copy": "cp -R of the store",
		"off": "the same search with --refresh off", "other": "the other version of ctx",
	}
	var svg strings.Builder
	y := 0
	for _, p := range panels {
		y += 30
		fmt.Fprintf(&svg, `<text x="12" y="%d" font-weight="bold">Time as a multiple of %s (the line); shorter is better</text>`+"\n",
			y, html.EscapeString(cmp.Or(titles[p.baseline], p.baseline)))
		top, most := y+8, 1.0
		for _, b := range p.bars {
			most = max(most, b.median, b.worst)
		}
		for _, b := range p.bars {
			y += row
			label := fmt.Sprintf("%.3g×", b.median)
			if b.worst > 0 {
				label += fmt.Sprintf(", worst %.3g×", b.worst)
			}
			fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y, html.EscapeString(b.name))
			const rect = `<rect x="%d" y="%d" width="%.1f" height="15" fill="%s"/>`
			fmt.Fprintf(&svg, rect+rect, left, y-12, span*b.worst/most, "#c6dbef", left, y-12, span*b.median/most, "#2171b5")
			fmt.Fprintf(&svg, `<text x="%.1f" y="%d">%s</text>`+"\n", left+6+span*max(1, b.median, b.worst)/most, y, label)
		}
		y += 6
		fmt.Fprintf(&svg, `<path d="M%.1f %dV%d" stroke="#222"/>`+"\n", left+span/most, top, y)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", width, y+14, &svg)
}
