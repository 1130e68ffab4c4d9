package ops

// CheckReason refuses a reason that the audit trail would not take, for writes made through [Once].
func CheckReason(reason string) error {
	var c check

	c.reason(reason)

	return c.err()
}
