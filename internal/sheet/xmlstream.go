package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// xmlStream walks a part of a workbook that is too large to decode whole.
type xmlStream struct {
	io.Closer
	input   *rationed
	decoder *xml.Decoder
	depth   int
}

func (b *workbook) stream(name string) (*xmlStream, error) {
	part, err := b.archive.Open(name)
	if err != nil {
		return nil, err
	}
	input := &rationed{source: part}
	return &xmlStream{Closer: part, input: input, decoder: xml.NewDecoder(input)}, nil
}

// token gives io.EOF only at the end of a whole part, whose checksum has then been verified.
func (s *xmlStream) token() (xml.Token, error) {
	token, err := s.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
	case xml.EndElement:
		s.depth--
	}
	if errors.Is(err, io.EOF) && s.depth != 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return token, err
}

// seek moves into the next element of a name. Each element that it passes has a new ration.
func (s *xmlStream) seek(name string) (xml.StartElement, error) {
	for {
		s.input.refill()
		token, err := s.token()
		if err != nil {
			return xml.StartElement{}, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			return start, nil
		}
	}
}

// value reads to the end of the cell or shared text that was just entered. It joins the runs
// of rich text, and leaves out formulas and the phonetic guides of Japanese.
func (s *xmlStream) value() (text string, formula bool, err error) {
	var joined strings.Builder
	var wanted, phonetic bool

	for depth := s.depth; s.depth >= depth; {
		token, err := s.token()
		if err != nil {
			return "", false, err
		}

		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			formula, phonetic = formula || name == "f", phonetic || name == "rPh"
			wanted = !phonetic && (name == "v" || name == "t")
		case xml.EndElement:
			wanted, phonetic = false, phonetic && token.Name.Local != "rPh"
		case xml.CharData:
			if wanted {
				joined.Write(token)
			}
		}
	}
	return unescape(joined.String()), formula, nil
}

// escapedRune is how a workbook writes a character that XML cannot hold, such as _x000D_.
var escapedRune = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedRune.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
