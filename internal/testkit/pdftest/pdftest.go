// Package pdftest reads a PDF back with Poppler, which shares no code with what wrote it.
package pdftest

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

// Need ends the test if Poppler is absent. A story calls it first, since its later steps build on the earlier.
func Need(t testing.TB) {
	t.Helper()

	if _, err := exec.LookPath("pdftotext"); err != nil {
		testdb.Absent(t, "Poppler", "run scripts/tool pdftotext")
	}
}

// Pages gives the text that lies within each page's edges, with one space wherever there is any.
func Pages(t testing.TB, file []byte) (pages []string) {
	t.Helper()
	Need(t)

	var complaints bytes.Buffer

	command := exec.CommandContext(t.Context(), "pdftotext", "-layout", "-enc", "UTF-8", "-", "-")
	command.Stdin, command.Stderr = bytes.NewReader(file), &complaints

	text, err := command.Output()
	require.NoError(t, err, complaints.String())
	require.Empty(t, complaints.String())

	for page := range strings.SplitSeq(strings.TrimSuffix(string(text), "\f"), "\f") {
		pages = append(pages, strings.Join(strings.Fields(page), " "))
	}

	return pages
}

// Text is all the pages as one.
func Text(t testing.TB, file []byte) string {
	t.Helper()

	return strings.Join(Pages(t, file), " ")
}
