package outbound

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const maxURLBytes = 2048

// ParseURL reads a web address. It looks only at the form: where the host leads is checked when
// connecting. Its errors follow a field's name, and never repeat the text, which may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	if len(text) > maxURLBytes {
		return nil, fmt.Errorf("must have at most %d bytes", maxURLBytes)
	}

	address, err := url.Parse(text)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		return nil, errors.New("must be a URL that starts with http:// or https:// and names a host")
	}

	if address.User != nil {
		return nil, errors.New("must have no user name or password")
	}

	return address, nil
}

// ParseBaseURL reads a web address to which paths will be added, and drops the slashes at its end.
func ParseBaseURL(text string) (*url.URL, error) {
	address, err := ParseURL(strings.TrimRight(text, "/"))
	if err == nil && strings.ContainsAny(text, "?#") {
		return nil, errors.New("must have no query or fragment")
	}

	return address, err
}
