package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart has a bar for each peer of each workload, on a logarithmic axis.
const (
	chartWidth             = 960
	rowHeight              = 20
	axisLeft, axisRight    = 500.0, 890.0
	lowestRatio, highRatio = 0.5, 200.0
	barsTop                = 64
)

func chartX(ratio float64) float64 {
	ratio = min(max(ratio, lowestRatio), highRatio)
	return axisLeft + (axisRight-axisLeft)*math.Log(ratio/lowestRatio)/math.Log(highRatio/lowestRatio)
}

func chart(sections []section) string {
	var bars, grid strings.Builder
	y := barsTop
	for _, s := range sections {
		if len(s.entries) == 0 {
			continue
		}
		y += rowHeight / 2
		label(&bars, 12, y, `font-weight="bold"`, s.Title)
		y += rowHeight
		for _, e := range s.entries {
			for i, peer := range e.Peers {
				if i == 0 {
					label(&bars, 12, y, "", e.Name)
				}
				bar(&bars, y, peer, e.ratio(peer))
				y += rowHeight
			}
		}
	}
	label(&grid, 12, 24, `font-size="15" font-weight="bold"`, "Riffle's speed as a multiple of each peer's")
	label(&grid, 12, 42, `fill="#57606a"`, "Logarithmic scale. A black mark is the target; an orange bar misses it, or loses.")
	for _, ratio := range []float64{1, 2, 5, 10, 20, 50, 100} {
		fmt.Fprintf(&grid, `<path d="M%.1f %dV%d" stroke="#d8dee4"/>`+"\n", chartX(ratio), barsTop, y-rowHeight/2)
		label(&grid, chartX(ratio), barsTop-6, `text-anchor="middle" fill="#57606a"`, fmt.Sprintf("%.3g×", ratio))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
%s%s</svg>
`, chartWidth, y, &grid, &bars)
}

func bar(w *strings.Builder, y int, peer figure, ratio float64) {
	colour := "#2f6fb3"
	if ratio < cmp.Or(peer.Need, 1) {
		colour = "#d9822b"
	}
	left, right := chartX(min(ratio, 1)), chartX(max(ratio, 1))
	label(w, axisLeft-6, y, `text-anchor="end" fill="#57606a"`, peer.Name)
	fmt.Fprintf(w, `<rect x="%.1f" y="%d" width="%.1f" height="13" fill="%s"/>`+"\n", left, y-11, right-left, colour)
	if peer.Need > 0 {
		fmt.Fprintf(w, `<path d="M%.1f %dv17" stroke="#000" stroke-width="2"/>`+"\n", chartX(peer.Need), y-13)
		right = max(right, chartX(peer.Need))
	}
	label(w, right+6, y, "", times(ratio))
}

func label(w *strings.Builder, x float64, y int, attributes, text string) {
	fmt.Fprintf(w, `<text x="%.1f" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}
