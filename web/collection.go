package web

import (
	"cmp"

	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/switchboard"
	"github.com/tranche-billing/tranche/web/internal/ui"
)

const (
	stopPath   = "/collection/stop"
	resumePath = "/collection/resume"
)

func stopCollection(v *visit) error {
	return v.turnSwitch(true, ui.Button{Label: "Stop all collection", Look: ui.Danger}, "All collection is stopped.",
		"No new charge starts, on any node, until someone resumes. Charges in flight finish and are recorded. No attempt is used up.")
}

func resumeCollection(v *visit) error {
	return v.turnSwitch(false, ui.Button{Label: "Resume collection", Look: ui.Primary}, "Collection has resumed.",
		"What fell due meanwhile is charged now, under each plan's catch-up policy.")
}

func (v *visit) turnSwitch(paused bool, button ui.Button, done, lead string) error {
	f := v.newForm(fields(reasonField()))
	f.Buttons = []ui.Button{button}

	return v.submit(ui.Page{Title: button.Label, Lead: lead, Trail: []ui.Link{{Label: "Today", URL: "/"}}}, f, func() error {
		if _, err := v.ops.SetCollection(f.once(), paused, ops.SwitchInput{Reason: f.text("reason")}); err != nil {
			return err
		}

		return v.done("/", done)
	})
}

var gatewayStates = map[switchboard.State]struct {
	tone    ui.Tone
	meaning string
}{
	switchboard.Healthy:       {ui.Good, ""},
	switchboard.Failing:       {ui.Warning, "Its last call had no answer"},
	switchboard.Down:          {ui.Bad, "Installments wait, and use no attempts"},
	switchboard.Checking:      {ui.Info, "Charging waits until its recent charges are listed"},
	switchboard.NoActors:      {ui.Warning, "No remote actor can take its work"},
	switchboard.NotConfigured: {ui.Bad, "Installments wait for it, and the configuration lacks it"},
}

func (v *visit) gatewayTable(gateways []switchboard.Health) ui.Table {
	table := ui.Table{
		Label:   "Gateways",
		Columns: []ui.Column{{Label: "Gateway", Prose: true}, {Label: "State", Number: true}},
		Empty:   ui.Empty{Title: "No gateway is configured", Help: "Add one under “gateways” in the configuration file."},
	}

	for _, gateway := range gateways {
		known := gatewayStates[gateway.State]
		state := ui.Badge(words(gateway.State), cmp.Or(known.tone, ui.Warning))
		if !gateway.Since.IsZero() {
			state.Note = "since " + v.moment(gateway.Since)
		}

		note := joined(known.meaning, gateway.Cause)
		if !gateway.Protected {
			note = joined(note, "It cannot list its charges, so a restore cannot be made safe")
		}
		table.Add(ui.Plain(gateway.Name).Noted(note), state)
	}

	return table
}
