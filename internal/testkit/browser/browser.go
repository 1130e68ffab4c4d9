// Package browser drives real Chromium for tests, as a person would: it follows links and buttons
// by their words, and fills fields by their labels. Any error in the console fails the test.
// Only tests import it, and it imports only testdb.
package browser

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

// stepTimeout is generous, since it only ends a test that has already gone wrong.
const stepTimeout = 90 * time.Second

// Page is a browser with one tab. Each of its methods fails the test if it cannot do its step.
type Page struct {
	t      testing.TB
	ctx    context.Context
	base   string
	axe    string
	status int
}

// Open starts Chromium for the length of the test, on pages under the URL base.
// It needs axe-core too: a story that was skipped half-way would fail in its later steps.
func Open(t testing.TB, base string) *Page {
	t.Helper()

	axe := readAxe(t)

	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options(t)...)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(stopBrowser)
	require.NoError(t, chromedp.Do(ctx), "start Chromium")

	faults := watchConsole(ctx)
	t.Cleanup(func() {
		closeTab()
		assert.Empty(t, <-faults, "errors in the browser's console")
	})

	page := &Page{t: t, ctx: ctx, base: base, axe: axe}
	page.Resize(Desktop)

	return page
}

// ReportTo sends the page's failures to a subtest, until that subtest ends.
func (p *Page) ReportTo(t testing.TB) {
	parent := p.t
	p.t = t
	t.Cleanup(func() { p.t = parent })
}

func options(t testing.TB) []chromedp.ExecAllocatorOption {
	t.Helper()

	all := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find(t)),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("lang", "en-US"),
		chromedp.WSURLReadTimeout(stepTimeout),
	)
	if os.Geteuid() == 0 {
		all = append(all, chromedp.NoSandbox) // Chromium will not start as root with its sandbox
	}

	return all
}

func find(t testing.TB) string {
	t.Helper()

	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testdb.Absent(t, "Chromium", "install it, so that chromium is on PATH")

	return ""
}

// watchConsole delivers the console's errors once the tab has closed.
func watchConsole(ctx context.Context) <-chan []string {
	messages, delivered := chromedp.Console(ctx), make(chan []string, 1)

	go func() {
		var faults []string
		for message, err := range messages {
			if err != nil {
				break
			}
			if isFault(message) {
				faults = append(faults, message.String()+" at "+message.URL)
			}
		}
		delivered <- faults
	}()

	return delivered
}

// isFault passes over the line that Chromium logs for a refused form, whose status tests check.
func isFault(message chromedp.ConsoleMessage) bool {
	for _, status := range []string{"401", "403", "409", "422"} {
		if message.Source == "network" && strings.Contains(message.Text, "status of "+status) {
			return false
		}
	}

	// An open page asks the server for news, and says so itself if none answers.
	for _, cause := range []string{"ERR_CONNECTION_", "ERR_EMPTY_RESPONSE"} {
		if message.Source == "network" && strings.Contains(message.Text, cause) {
			return false
		}
	}

	return message.Type == chromedp.ConsoleError || message.IsException()
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()

	ctx, cancel := context.WithTimeout(p.ctx, stepTimeout)
	defer cancel()

	result, err := chromedp.Run(ctx, action)
	require.NoError(p.t, err, what)

	return result
}
