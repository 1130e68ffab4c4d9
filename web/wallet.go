package web

import (
	"errors"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/books"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/web/internal/ui"
)

// wallet is a payer's payment methods. A form offers them by id, so their tokens stay on the server.
type wallet []installment.Method

func (v *visit) wallet(payer installment.PayerID) (wallet, error) {
	found, err := v.ops.Methods(v.ctx, books.MethodFilter{Payer: payer}, books.Paging{Limit: ops.MaxLimit})

	return found.Items, err
}

func (w wallet) name(id installment.MethodID) string {
	for _, method := range w {
		if method.ID == id {
			return methodName(method)
		}
	}

	return "The new one"
}

// methodFields take a new payment method, or one from the wallet.
func (v *visit) methodFields(w wallet) []ui.Field {
	entered := []ui.Field{
		{Name: "payment_method.gateway", Label: "Gateway", Options: v.gatewayOptions(), Half: true},
		{Name: "payment_method.token", Label: "Token", Help: "From the gateway. Never a card number.", Half: true},
		{Name: "payment_method.kind", Label: "Kind", Options: methodKinds, Half: true},
		{Name: "payment_method.mandate", Label: "Mandate", Help: "Optional. The reference of the payer's consent.", Half: true},
	}
	if len(w) == 0 {
		return entered
	}

	stored := ui.Field{Name: "stored_method", Label: "Payment method", Options: []ui.Option{{Label: "A new one, entered below"}}}
	for _, method := range w {
		stored.Options = append(stored.Options, ui.Option{Value: string(method.ID), Label: joined(methodName(method), methodText(method).Note)})
	}

	return append([]ui.Field{stored}, entered...)
}

// chosen reads [visit.methodFields].
func (w wallet) chosen(f *form) *ops.MethodInput {
	token := installment.Token(f.text("payment_method.token"))

	for _, method := range w {
		if string(method.ID) == f.text("stored_method") {
			if token != "" {
				f.refuse("payment_method.token", "leave this empty, or choose a new payment method above")
			}

			return &ops.MethodInput{Gateway: method.Gateway, Token: method.Token, Kind: method.Kind}
		}
	}

	return &ops.MethodInput{
		Gateway: f.text("payment_method.gateway"), Token: token,
		Kind: installment.MethodKind(f.text("payment_method.kind")), Mandate: f.text("payment_method.mandate"),
	}
}

func (w wallet) change(f *form, intent ops.Intent) ops.MethodChangeInput {
	return ops.MethodChangeInput{Intent: intent, Method: w.chosen(f)}
}

// party is the part of a form that says who pays, and how.
type party struct {
	payer  installment.Payer
	wallet wallet
}

// party is the payer that the query names, or nobody yet.
func (v *visit) party() (party, error) {
	id := installment.PayerID(v.QueryParam("payer"))
	if id == "" {
		return party{}, nil
	}

	payer, payerErr := v.ops.Payer(v.ctx, id)
	methods, methodsErr := v.wallet(id)

	return party{payer, methods}, errors.Join(payerErr, methodsErr)
}

func (v *visit) partyFields(p party) ui.FieldGroup {
	if p.payer.ID != "" {
		return ui.FieldGroup{Title: "For " + payerName(p.payer), Fields: v.methodFields(p.wallet)}
	}

	return ui.FieldGroup{Title: "Who pays, and how", Fields: append([]ui.Field{
		{Name: "payer.external_id", Label: "Your id for the payer", Help: "If it is already known, that payer is used as they are.", Required: true},
		{Name: "payer.name", Label: "Name", Half: true},
		{Name: "payer.email", Label: "Email", Kind: ui.Email, Half: true},
	}, v.methodFields(nil)...)}
}

func (p party) who(f *form) *ops.PayerInput {
	if p.payer.ID != "" {
		return &ops.PayerInput{ExternalID: p.payer.ExternalID}
	}

	return &ops.PayerInput{ExternalID: f.text("payer.external_id"), Name: f.text("payer.name"), Email: f.text("payer.email")}
}
