package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

// Size is a window's, in CSS pixels.
type Size struct{ Width, Height int64 }

// The sizes that pages are checked at.
var (
	Desktop = Size{1360, 860}
	Phone   = Size{375, 740}
)

// Scheme is the colours that the system prefers.
type Scheme string

// The colour schemes.
const (
	Light Scheme = "light"
	Dark  Scheme = "dark"
)

const seriousFindings = `axe.run({resultTypes: ["violations"]}).then((results) => results.violations
	.filter((v) => v.impact === "serious" || v.impact === "critical")
	.map((v) => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`

// Resize changes the window's size.
func (p *Page) Resize(size Size) {
	p.t.Helper()
	run(p, "resize", chromedp.EmulateViewport(size.Width, size.Height))
}

// Prefer changes the system's colour scheme.
func (p *Page) Prefer(scheme Scheme) {
	p.t.Helper()
	run(p, "change colours", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: string(scheme)}},
		})

		return err
	}))
}

// AllowScripts turns the pages' own scripts on or off. [Page.Check] needs them on.
func (p *Page) AllowScripts(allowed bool) {
	p.t.Helper()
	run(p, "switch scripts", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !allowed})

		return err
	}))
}

// Check fails the test if axe-core has a serious or critical finding, or the page is wider than
// the window.
func (p *Page) Check() {
	p.t.Helper()

	spill := run(p, "measure", chromedp.Evaluate[int]("document.documentElement.scrollWidth - innerWidth"))
	assert.LessOrEqual(p.t, spill, 0, "%s is wider than the window", p.Path())

	if !run(p, "look for axe-core", chromedp.Evaluate[bool](`"axe" in window`)) {
		run(p, "load axe-core", chromedp.Evaluate[chromedp.Void](p.axe+"\n; undefined"))
	}

	findings := run(p, "run axe-core", chromedp.Evaluate[[]string](seriousFindings, chromedp.EvalAwaitPromise))
	assert.Empty(p.t, findings, "axe-core on %s", p.Path())
}

// Screenshot writes the whole page to a PNG file.
func (p *Page) Screenshot(file string) {
	p.t.Helper()

	const lossless = 100
	require.NoError(p.t, os.WriteFile(file, run(p, "take a screenshot", chromedp.FullScreenshot(lossless)), 0o644))
}

// Inspect is [Page.Check] narrow and dark, and then wide and light. It keeps a picture of each
// under that name in the folder at TRANCHE_TEST_SCREENSHOTS, if that is set.
func (p *Page) Inspect(name string) {
	p.t.Helper()

	for _, look := range []struct {
		size   Size
		scheme Scheme
	}{{Phone, Dark}, {Desktop, Light}} {
		p.Resize(look.size)
		p.Prefer(look.scheme)
		p.Check()

		if folder := os.Getenv("TRANCHE_TEST_SCREENSHOTS"); folder != "" {
			p.Screenshot(filepath.Join(folder, fmt.Sprintf("%s-%s.png", name, look.scheme)))
		}
	}
}

func readAxe(t testing.TB) string {
	t.Helper()

	file := os.Getenv("TRANCHE_TEST_AXE")
	if file == "" {
		testdb.Absent(t, "axe-core", "run export TRANCHE_TEST_AXE=$(scripts/tool axe)")
	}

	source, err := os.ReadFile(file)
	require.NoError(t, err)

	return string(source)
}
