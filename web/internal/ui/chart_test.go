package ui

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestBarsStayInsideThePlotAndTheTallestFillsMostOfIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Int64Range(400, 1e17).Draw(t, "value")
		chart := Chart{
			Series: []Series{{}, {}},
			Bars:   []Bar{{Values: []int64{value, -value}}, {Values: []int64{0, 0}}},
			Format: func(int64) string { return "" },
		}

		marks := chart.Rectangles()
		require.Len(t, marks, 1)
		height, err := strconv.ParseFloat(marks[0].Height, 64)
		require.NoError(t, err)
		assert.LessOrEqual(t, height, plotHeight)
		assert.Greater(t, height, plotHeight*0.6)
	})
}
