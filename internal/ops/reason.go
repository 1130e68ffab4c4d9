package ops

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
