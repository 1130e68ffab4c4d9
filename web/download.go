package web

import (
	"github.com/tranche-billing/tranche/web/internal/ui"
)

const exportsPath = "/exports/"

// exportLink leads to a list or report as a file. Its name and filters are those of the API's exports.
func exportLink(name string, filters ...string) ui.Link {
	return ui.Link{Label: "Download CSV", URL: address(exportsPath+name, filters...)}
}

func download(v *visit) error {
	file, err := v.reports.Export(v.ctx, v.Param("name"), v.QueryParams())
	if err != nil {
		return err
	}

	file.Send(v.Response(), v.logFault)

	return nil
}
