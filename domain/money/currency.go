package money

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

// Currency is an upper-case ISO 4217 code.
type Currency string

// ParseCurrency reads an ISO 4217 code in any case. Codes with no minor unit, such as XAU, are refused.
func ParseCurrency(text string) (Currency, error) {
	code := strings.ToUpper(text)
	if len(text) != 3 || !currency.IsValid(code) {
		return "", fmt.Errorf("%.20q is not an ISO 4217 currency code, such as USD or EUR", text)
	}
	return Currency(code), nil
}

// Digits is the number of decimal places in the currency's minor unit.
func (c Currency) Digits() int {
	digits, _ := currency.GetDigits(string(c))
	return int(digits)
}

// Decimal writes an amount in major units with nothing else: 1234.50.
func (c Currency) Decimal(amount Amount) string {
	sign, whole, fraction := c.parts(amount)
	return sign + whole + fraction
}

// Format writes an amount for people to read: $1,234.50, CA$1,234.50, ¥1,235, CHF 1,234.50.
// No two currencies share a symbol, and the marks are always the English ones, so that
// amounts in different currencies can stand in one table.
func (c Currency) Format(amount Amount) string {
	sign, whole, fraction := c.parts(amount)
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}

	symbol := c.Symbol()
	if strings.TrimRight(symbol, "ABCDEFGHIJKLMNOPQRSTUVWXYZ.") != symbol {
		symbol += "\u00a0"
	}
	return sign + symbol + whole + fraction
}

// Symbol is the sign that marks this currency and no other, or its code if it has none.
func (c Currency) Symbol() string {
	symbol, _ := currency.GetSymbol(string(c), currency.Locale{})
	return symbol
}

// parts gives an amount's sign, its major units, and its minor units with their decimal point.
func (c Currency) parts(amount Amount) (sign, whole, fraction string) {
	text, negative := strings.CutPrefix(strconv.FormatInt(int64(amount), 10), "-")
	if negative {
		sign = "-"
	}

	digits := c.Digits()
	if digits == 0 {
		return sign, text, ""
	}
	text = strings.Repeat("0", max(0, digits+1-len(text))) + text
	return sign, text[:len(text)-digits], "." + text[len(text)-digits:]
}
