package mutants

// mutants are small slips in the code that keeps money safe. Each must still compile.
var mutants = []mutant{
	// Fences, leases and the outbox.
	{
		name: "a commit passes under an older epoch",
		file: "persistence/store_commit.go", old: "THEN epoch = %d", new: "THEN epoch >= %d",
		pkg: "persistence", test: "TestTheStoreKeepsTheRuntimesContract/sqlite/a takeover raises the epoch and fences the old one",
	},
	{
		name: "a live lease is taken",
		file: "persistence/store_leases.go", old: "lease.Epoch, s.exclusive(), node)", new: "lease.Epoch, true, node)",
		pkg: "persistence", test: "TestTheStoreKeepsTheRuntimesContract/sqlite/a lease keeps others out until it is released or runs out",
	},
	{
		name: "a call starts after the lease has run out",
		file: "runtime/job.go", old: " && n.leaseHolds(n.config.Clock.Real())", new: "",
		pkg: "runtime", test: "TestNoCallStartsOnceTheLeaseIsInDoubt",
	},
	{
		name: "a call leaves before its commit",
		file: "runtime/outbox.go", old: "u.after(func() { u.node.dispatch(j) })", new: "u.node.dispatch(j)",
		pkg: "runtime", test: "TestAConflictReloadsTheActorAndDispatchesNothing",
	},
	{
		name: "a call found after a crash is made again",
		file: "runtime/job.go", old: "j.repeat = true; j.worker != nil &&", new: "j.repeat = true; j.outside() && j.worker != nil &&",
		pkg: "runtime", test: "TestAfterACrashTheEffectsKindDecides",
	},

	// Versions and revisions.
	{
		name: "one current row lets stale ones pass",
		file: "persistence/books/statement.go", old: "matched != len(rows.IDs)", new: "matched == 0",
		pkg: "persistence/books", test: "TestTheBooksConform/sqlite/one stale row refuses the whole commit",
	},
	{
		name: "a stale state starts a call",
		file: "persistence/books/calls.go", old: "IN ? AND position = ?", new: "IN ? AND position >= ?",
		pkg: "persistence/books", test: "TestTheBooksConform/sqlite/a stale state neither starts nor overwrites a call",
	},
	{
		name: "a change on an older revision is made",
		file: "actors/internal/turns/step.go", old: "command.Expect != proposal.Revision", new: "command.Expect > proposal.Revision",
		pkg: "test/scenario", test: "TestAChangeOnAnOlderRevisionIsRefused",
	},

	// Idempotency keys.
	{
		name: "a key replays for another request",
		file: "internal/ops/idempotency.go", old: "kept.Request != call.claim.Request", new: `kept.Request == ""`,
		pkg: "api", test: "TestAKeyMakesARequestActOnceWhateverRaces/sqlite",
	},
	{
		name: "a key replays for another target",
		file: "internal/ops/idempotency.go", old: ` + target + "\n"`, new: "",
		pkg: "api", test: "TestAKeyThatCancelledOneInstallmentIsRefusedForAnother",
	},
	{
		name: "every attempt has the same key",
		file: "domain/installment/charge.go", old: "strconv.Itoa(r.Attempt)", new: "strconv.Itoa(1)",
		pkg: "domain/installment", test: "TestARetryHasAKeyOfItsOwn",
	},
	{
		name: "a refund has the key of one for another amount",
		file: "domain/installment/refund.go", old: "len(attempt.Refunds)+1, part)", new: "len(attempt.Refunds)+1, 0)",
		pkg: "domain/installment", test: "TestARestoredStoreRepeatsARefundsKeyOnlyForTheSameAmount",
	},
	{
		name: "a charge goes to Stripe with no key",
		file: "internal/gateway/stripe/charge.go", old: "sdk.Params{IdempotencyKey: new(request.Key())}", new: "sdk.Params{}",
		pkg: "internal/gateway/stripe", test: "TestTheRequestIsExactlyThis",
	},
	{
		name: "a refund goes to Stripe with no key",
		file: "internal/gateway/stripe/refund.go", old: "IdempotencyKey: &request.Key", new: "",
		pkg: "internal/gateway/stripe", test: "TestARefundEventYieldsOurRefundsAndTheDashboards",
	},
	{
		name: "a charge goes to an HTTP gateway with no key",
		file: "internal/gateway/httpgateway/call.go", old: `request.Header.Set("Idempotency-Key", key)`, new: "",
		pkg: "internal/gateway/httpgateway", test: "TestAChargeIsSentAsTheProtocolSays",
	},
	{
		name: "a stopped job leaves its keys to late requests",
		file: "internal/ops/idempotency.go", old: `{Claim: claim, JSON: []byte("null")}`, new: "",
		pkg: "api", test: "TestWhatAStoppedJobHasSkippedIsNotDoneByARequestThatComesLate/sqlite",
	},
	{
		name: "a job leaves the key of a refused item to late requests",
		file: "internal/finance/bulk/run.go", old: "if refusal == nil {\n\t\treturn nil, err", new: "if true {\n\t\treturn refusal, err",
		pkg: "api", test: "TestWhatAJobHasRefusedIsNotDoneByARequestThatComesLate/sqlite",
	},

	// Unknown outcomes.
	{
		name: "a restore doubts nothing that is paused",
		file: "domain/installment/restore.go", old: "i.Status() == Paused && !i.Manual()", new: "false",
		pkg: "test/sim", test: "TestAPausedPlanIsDoubtedAfterARestoreBesideAGatewayWithNoLookups",
	},
	{
		name: "a resend comes with no lookup",
		file: "domain/installment/followup.go", old: "case f.Sent && limits.Lookups:", new: "case f.Sent && limits.Lookups && !limits.remembers(f, now):",
		pkg: "domain/installment", test: "TestALostChargeIsLookedUpAndNotSentAgainUnderStopAll",
	},
	{
		name: "a pending charge waits for ever for a lost event",
		file: "domain/installment/chore.go", old: "return attempt.StartedAt.Add(longestPending)", new: "return time.Time{}",
		pkg: "domain/installment", test: "TestAPendingChargeThatCannotBeLookedUpIsLeftToAPersonAfterThirtyDays",
	},
	{
		name: "a resend leaves as its key expires",
		file: "domain/installment/setting.go", old: "l.KeyLifetime - margin", new: "l.KeyLifetime + margin",
		pkg: "domain/installment", test: "TestWithNoLookupsAChargeIsNotSentAgainNearTheEndOfItsKey",
	},
	{
		name: "a charge that the gateway has is sent again",
		file: "domain/installment/result.go", old: `lookedUp && attempt.ChargeID != ""`, new: "false",
		pkg: "domain/installment", test: "TestAChargeThatTheGatewayCannotDecideIsNeverSentAgainAfterALookup",
	},
	{
		name: "a call that was lost with its node counts as never sent",
		file: "actors/billing/effect.go", old: "Interrupted: true", new: "Interrupted: true, NotSent: true",
		pkg: "actors/billing", test: "TestACallThatWasLostWithItsNodeMayHaveBeenSent",
	},
	{
		name: "a refused resend counts as a decline",
		file: "domain/installment/result.go", old: "r.NotSent && r.Call.First", new: "r.NotSent",
		pkg: "domain/installment", test: "TestAChargeThatNobodyWasFreeToTakeIsClosedOnlyIfItNeverLeft",
	},
	{
		name: "an answer for another amount is booked",
		file: "domain/installment/observe.go", old: "charge.Amount != request.Amount", new: "charge.Amount > request.Amount",
		pkg: "domain/installment", test: "TestAChargeForMoreOrLessThanWasAskedPaysNothing",
	},

	// Stop-all, holds and self-stops.
	{
		name: "an attempt starts under stop-all",
		file: "domain/installment/act.go", old: "setting.AllStopped || setting.gatewayHeld()", new: "setting.gatewayHeld()",
		pkg: "domain/installment", test: "TestNoAttemptStartsUnderAStopOrAHold/stop-all",
	},
	{
		name: "an attempt starts at a held gateway",
		file: "domain/installment/act.go", old: " || setting.gatewayHeld()", new: "",
		pkg: "domain/installment", test: "TestNoAttemptStartsUnderAStopOrAHold/a held gateway",
	},
	{
		name: "a resend leaves under stop-all",
		file: "domain/installment/result.go", old: "setting.AllStopped || i.paused()", new: "i.paused()",
		pkg: "domain/installment", test: "TestALostChargeIsLookedUpAndNotSentAgainUnderStopAll",
	},
	{
		name: "a charge does not ask for the fence of stop-all",
		file: "actors/billing/turn.go", old: "t.RequireUnpaused()", new: "",
		pkg: "test/scenario", test: "TestANodeThatHasNotHeardOfStopAllStartsNoCharge",
	},
	{
		name: "the store ignores stop-all",
		file: "persistence/store_commit.go", old: `" AND NOT paused"`, new: `""`,
		pkg: "persistence", test: "TestTheStoreKeepsTheRuntimesContract/sqlite/the paused flag stops only the commits that require it off",
	},
	{
		name: "a run of declines holds no gateway",
		file: "internal/gateway/dispatch/declines.go", old: "len(d.run.methods) == holdAfter", new: "len(d.run.methods) > holdAfter",
		pkg: "internal/gateway/dispatch", test: "TestDeclinesThatComeWhileAHoldIsBeingStoredStayInItsRun",
	},
	{
		name: "a clock leaps back unnoticed",
		file: "internal/selfstop/clock.go", old: "leap.Abs() >= tolerance", new: "leap >= tolerance",
		pkg: "internal/selfstop", test: "TestTimeStandsStillWhenTheClockLeapsAnHourEitherWay",
	},

	// Restores.
	{
		name: "an older file goes unnoticed",
		file: "internal/selfstop/bookmark.go", old: "b.beats > run.Beats", new: "b.beats < run.Beats",
		pkg: "test/scenario", test: "TestAnOlderFilePutInTheStoresPlaceStartsStopped",
	},
	{
		name: "a charge leaves before the listing",
		file: "internal/gateway/dispatch/call.go", old: "call.Kind != installment.CallLookup && l.unchecked", new: "call.Kind == installment.CallRefund && l.unchecked",
		pkg: "internal/gateway/dispatch", test: "TestOnlyALookupLeavesBeforeTheGatewayHasBeenListed",
	},
	{
		name: "a payer with an unmatched charge is charged",
		file: "domain/installment/act.go", old: "if setting.Payer.WaitsForUnmatched() {", new: "if false {",
		pkg: "domain/installment", test: "TestNoAttemptStartsUnderAStopOrAHold/a held payer",
	},

	// A cancel against a charge.
	{
		name: "a cancelled charge is sent again",
		file: "domain/installment/followup.go", old: "!i.CancelRequested && !i.Halted()", new: "!i.Halted()",
		pkg: "domain/installment", test: "TestACancelLeavesALostChargeOpenAndNeverSendsItAgain",
	},
	{
		name: "a cancel voids a charge that may have left",
		file: "domain/installment/edit.go", old: "!open.Sent && !i.Calling", new: "!i.Calling",
		pkg: "domain/installment", test: "TestACancelLeavesALostChargeOpenAndNeverSendsItAgain",
	},

	// Refunds and payments.
	{
		name: "an open refund can be asked for again",
		file: "domain/installment/attempt.go", old: "refund.Status != RefundFailed", new: "refund.Status == RefundSucceeded",
		pkg: "domain/installment", test: "TestAFailedRefundCountsForItsOwnAmountUntilItIsMadeGood",
	},
	{
		name: "a disputed charge is refunded",
		file: "domain/installment/refund.go", old: "case i.inDispute():", new: "case false:",
		pkg: "domain/installment", test: "TestNothingOfAChargeIsRefundedWhilePartOfItIsDisputed",
	},
	{
		name: "a refund may exceed what is left",
		file: "domain/installment/refund.go", old: "amount > refundable", new: "amount > i.Amount()",
		pkg: "domain/installment", test: "TestADebitInABankFileIsRefundedOnlyByTransfer",
	},
	{
		name: "a cheque is posted twice",
		file: "domain/installment/payment.go", old: "known != nil && !payment.Duplicate", new: "known != nil && payment.Duplicate",
		pkg: "domain/installment", test: "TestAChequeIsPostedOnceAndBouncesOnce",
	},
	{
		name: "a cheque bounces twice",
		file: "domain/installment/book_money.go", old: "if !payment.ReversedAt.IsZero() {", new: "if false {",
		pkg: "domain/installment", test: "TestAChequeIsPostedOnceAndBouncesOnce",
	},
	{
		name: "two like transfers count as one",
		file: "internal/finance/reconcile/sighting.go", old: "!taken[line] && ", new: "",
		pkg: "test/finance", test: "TestTransfers/sqlite/two like transfers are two payments, and overlapping statements are not",
	},

	// Bank files.
	{
		name: "a restored store seals a file",
		file: "internal/finance/bankfiles/seal.go", old: "len(standing.Lost) > 0", new: "len(standing.Lost) > 1",
		pkg: "test/finance", test: "TestOneFileThatARestoreLostStopsSealing",
	},
	{
		name: "a file is sealed that the books disagree with",
		file: "internal/finance/bankfiles/seal.go", old: "!slices.Equal(tallies, whole)", new: "!slices.Equal(tallies, whole) && len(tallies) == 0",
		pkg: "test/finance", test: "TestNoFileIsSealedWhoseDebitsTheBooksDisagreeWith",
	},
	{
		name: "a downloaded file is voided with no question",
		file: "internal/finance/bankfiles/send.go", old: "!file.Downloaded.IsZero() && !input.NeverSent", new: "false",
		pkg: "test/finance", test: "TestAFileThatWasNeverDownloadedPaysNothingAndCanBeVoidedOnce",
	},

	// Approvals.
	{
		name: "the asker approves",
		file: "internal/ops/approval.go", old: "books.ApprovalRunning && a.IsOwn(who)", new: "books.ApprovalDone && a.IsOwn(who)",
		pkg: "api", test: "TestALargeRefundWaitsForAnotherPersonAndIsSentOnce/sqlite",
	},
	{
		name: "a key counts as a second person",
		file: "internal/auth/role.go", old: "cmp.Or(p.Owner, p.ID)", new: "cmp.Or(p.ID, p.Owner)",
		pkg: "api", test: "TestAKeyCountsAsTheUserWhoMadeIt",
	},
	{
		name: "an approval outlasts what it showed",
		file: "internal/ops/approval_run.go", old: "now.Fingerprint != approval.Proposal.Fingerprint", new: `now.Fingerprint == ""`,
		pkg: "api", test: "TestALargeRefundWaitsForAnotherPersonAndIsSentOnce/sqlite",
	},
	{
		name: "small refunds do not add up to the limit",
		file: "internal/ops/approval_ask.go", old: "slices.ContainsFunc(sums, s.overLimit)", new: "len(sums) == 0",
		pkg: "api", test: "TestEveryRoadToARefundOrAWriteOffAsks",
	},
	{
		name: "a request is decided twice",
		file: "persistence/books/approval.go", old: `"id = ? AND status = ?", a.ID, from`, new: `"id = ?", a.ID`,
		pkg: "persistence/books", test: "TestOfTwoWhoSawARequestWaitOnlyTheFirstDecidesIt",
	},

	// Roles, forms and signatures.
	{
		name: "a viewer may write",
		file: "internal/ops/action.go", old: "cmp.Or(spec.Role, auth.Operator)", new: "cmp.Or(spec.Role, auth.Viewer)",
		pkg: "api", test: "TestEveryActionChecksItsRoleAndKeyIsAuditedAndDryRunsChangeNothing",
	},
	{
		name: "a revoked key works",
		file: "internal/auth/key.go", old: `condition+" AND revoked_at = 0"`, new: "condition",
		pkg: "internal/auth", test: "TestARevokedKeyStopsAtOnceOnEveryNodeWithItsSessions",
	},
	{
		name: "a form with no token is taken",
		file: "web/guard.go", old: `v.session == "" || hmac`, new: `v.sent("csrf") == "" || hmac`,
		pkg: "web", test: "TestAnUploadPageTakesALargeBodyOnlyAsAFileAndKeepsNoneThatItRefuses",
	},
	{
		name: "an event is believed unsigned",
		file: "internal/outbound/signer.go", old: "key.Verify(body, header) == nil", new: `header.Get("Webhook-Signature") != ""`,
		pkg: "internal/gateway/httpgateway", test: "TestEventsThatChangeNothing",
	},
	{
		name: "an event is believed under an empty secret",
		file: "internal/gateway/stripe/event.go", old: `g.webhookSecret == "" || `, new: "",
		pkg: "internal/gateway/stripe", test: "TestWithNoSecretAnEventThatIsSignedWithNoneIsRefused",
	},

	// Interest and fees.
	{
		name: "half a cent rounds down",
		file: "domain/terms/interest.go", old: "Cmp(denominator) >= 0", new: "Cmp(denominator) > 0",
		pkg: "domain/terms", test: "TestHalfAMinorUnitRoundsUp",
	},
	{
		name: "interest passes what was agreed",
		file: "domain/terms/walk.go", old: "min(w.earned, w.most)", new: "w.earned",
		pkg: "domain/installment", test: "TestPlansCostWhatDayByDayArithmeticSaysThroughRandomLives/90",
	},
	{
		name: "overdue principal bears interest",
		file: "domain/terms/walk.go", old: "big.NewInt(int64(w.bearing))", new: "big.NewInt(int64(w.unpaid))",
		pkg: "domain/installment", test: "TestAChargeOutOfTurnSavesInterestOnlyWhileItStands",
	},
	{
		name: "a late fee passes its cap",
		file: "domain/installment/fee.go", old: "min(l.Percent.Of(unpaid), l.Cap)", new: "l.Percent.Of(unpaid)",
		pkg: "domain/installment", test: "TestABackdatedPaymentWithdrawsItsShareOfALateFeeUntilItBounces",
	},
	{
		name: "a fee is levied twice",
		file: "domain/installment/fee.go", old: "_, err := b.find(id); err == nil || ", new: "",
		pkg: "domain/installment", test: "TestAnInstallmentHasOneReturnFeeHoweverOftenItComesBack",
	},
	{
		name: "the last day of grace is late",
		file: "domain/installment/fee_late.go", old: "Late.GraceDays + 1", new: "Late.GraceDays",
		pkg: "domain/installment", test: "TestALateFeeFollowsTheDaysOfGraceAndIsChargedAfterItsInstallment",
	},
}
