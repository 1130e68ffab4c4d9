package ui

import "fmt"

// The chart's measures, in pixels. Across, it is laid out in percent, so text keeps its size at any width.
const (
	plotTop    = 22.0
	plotHeight = 180.0
	gridLines  = 4
	maxLabels  = 7
	barShare   = 0.64 // of the room for one bar
	widestBar  = 9.0  // percent
)

// Chart is a bar chart, stacked if it has several series. A table with the same figures goes with it.
type Chart struct {
	Label  string
	Series []Series
	Bars   []Bar

	// Format writes a value for people to read.
	Format func(value int64) string
}

// Series is one colour of a chart or a meter.
type Series struct {
	Label string
	Tone  Tone
}

// Bar has one value for each series. A negative value is not drawn.
type Bar struct {
	Label  string
	Values []int64
}

// Mark is a rectangle, a grid line or a label, placed for the template.
type Mark struct {
	X, Y, Width, Height string
	Text                string
	Tone                Tone
	Minor               bool
}

// Grid is the horizontal lines, with their values.
func (c Chart) Grid() (marks []Mark) {
	step := c.step()
	for line := range int64(gridLines + 1) {
		marks = append(marks, Mark{Y: pixels(plotTop + plotHeight*(1-float64(line)/gridLines)), Text: c.Format(line * step)})
	}

	return marks
}

// Rectangles is every part of every bar.
func (c Chart) Rectangles() (marks []Mark) {
	room := 100 / float64(len(c.Bars))
	width := min(room*barShare, widestBar)
	scale := plotHeight / float64(c.step()*gridLines)

	for index, bar := range c.Bars {
		top := plotTop + plotHeight
		for series, value := range bar.Values {
			if value <= 0 {
				continue
			}

			height := max(float64(value)*scale, 1)
			top -= height
			marks = append(marks, Mark{
				X: percent(room*(float64(index)+0.5) - width/2), Width: percent(width),
				Y: pixels(top), Height: pixels(height),
				Tone: c.Series[series].Tone,
				Text: fmt.Sprintf("%s, %s: %s", bar.Label, c.Series[series].Label, c.Format(value)),
			})
		}
	}

	return marks
}

// Labels names as many bars as there is room for. Every other one is left out on a narrow screen.
func (c Chart) Labels() (marks []Mark) {
	room := 100 / float64(len(c.Bars))
	every := (len(c.Bars) + maxLabels - 1) / maxLabels

	for index := (every - 1) / 2; index < len(c.Bars); index += every {
		marks = append(marks, Mark{X: percent(room * (float64(index) + 0.5)), Text: c.Bars[index].Label, Minor: len(marks)%2 == 1})
	}

	return marks
}

// step is the smallest round distance between grid lines at which the tallest bar fits.
func (c Chart) step() int64 {
	var tallest int64
	for _, bar := range c.Bars {
		var sum int64
		for _, value := range bar.Values {
			sum += max(value, 0)
		}
		tallest = max(tallest, sum)
	}

	needed := (tallest + gridLines - 1) / gridLines
	for power := int64(100); ; power *= 10 {
		for _, tenths := range []int64{10, 15, 20, 25, 30, 40, 50, 60, 80} {
			if step := power / 10 * tenths; step >= needed {
				return step
			}
		}
	}
}

// Meter shows the parts of a whole as one line.
type Meter struct {
	Title Text
	Parts []Part
}

// Part is a share of a meter, with the figure that stands under it.
type Part struct {
	Series
	Size   int64
	Figure Text
}

// Rectangles is the parts that have a size, from the left.
func (m Meter) Rectangles() (marks []Mark) {
	var whole, left float64
	for _, part := range m.Parts {
		whole += float64(max(part.Size, 0))
	}

	for _, part := range m.Parts {
		if part.Size > 0 {
			width := 100 * float64(part.Size) / whole
			marks = append(marks, Mark{X: percent(left), Width: percent(width), Tone: part.Tone, Text: part.Label})
			left += width
		}
	}

	return marks
}

func percent(value float64) string { return fmt.Sprintf("%.2f%%", value) }
func pixels(value float64) string  { return fmt.Sprintf("%.1f", value) }

func (Chart) template() string { return "chart" }
func (Meter) template() string { return "meter" }
