package ops

// Remark is the input of a change that takes only a reason, and a part of any other that goes through [Once].
type Remark struct {
	Reason string `json:"reason,omitempty" doc:"Kept in the audit trail."`
}

// Why implements [Remarked].
func (r Remark) Why() string { return r.Reason }

// Remarked is an input that embeds a [Remark].
type Remarked interface{ Why() string }

// CheckReason refuses a reason that the audit trail would not take, for writes made through [Once].
func CheckReason(reason string) error {
	var c check

	c.reason(reason)

	return c.err()
}

// CheckText says why text cannot be a name or a reference.
func CheckText(text string) Invalid {
	var c check

	c.text("", text)

	return c.problems
}
