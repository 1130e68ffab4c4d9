package web

import (
	"slices"
	"strings"

	"github.com/tranche-billing/tranche/internal/sheet"
	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/web/internal/ui"
)

func (s *site) routeExports() { s.page("/exports/:name", sendExport) }

// exportLinks lead to a list or report as a file of each format. The pairs are its filters, as the API names them.
func exportLinks(name string, pairs ...string) (links []ui.Link) {
	for _, format := range []string{string(sheet.CSV), string(sheet.XLSX)} {
		links = append(links, ui.Link{
			Label: "Download " + strings.ToUpper(format),
			URL:   address("/exports/"+name, slices.Concat(pairs, []string{"format", format})...),
		})
	}

	return links
}

func sendExport(v *visit) error {
	export, err := v.reports.Export(v.ctx, v.Param("name"), v.QueryParams())
	if err != nil {
		return err
	}

	export.Send(v.Response(), func(err error) {
		v.log.WithField("correlation_id", runtime.CorrelationID(v.ctx)).WithError(err).Warn("an export was cut short")
	})

	return nil
}
