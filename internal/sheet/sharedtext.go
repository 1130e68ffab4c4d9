package sheet

import (
	"errors"
	"io"
	"strings"
)

// sharedText is the table of text that cells refer to by number, packed into one string.
type sharedText struct {
	all  string
	ends []uint32
}

func (s sharedText) item(index int) (string, bool) {
	switch {
	case index < 0 || index >= len(s.ends):
		return "", false
	case index == 0:
		return s.all[:s.ends[0]], true
	default:
		return s.all[s.ends[index-1]:s.ends[index]], true
	}
}

func (b *workbook) loadSharedText(part string) error {
	if part == "" {
		return nil
	}
	stream, err := b.stream(part)
	if err != nil {
		return err
	}
	defer stream.Close()

	var all strings.Builder
	for all.Len()+sharedTextItemBytes*len(b.shared.ends) <= maxSharedTextBytes {
		if _, err := stream.seek("si"); errors.Is(err, io.EOF) {
			b.shared.all = all.String()
			return nil
		} else if err != nil {
			return err
		}

		text, _, err := stream.value()
		if err != nil {
			return err
		}
		all.WriteString(text)
		b.shared.ends = append(b.shared.ends, uint32(all.Len()))
	}
	return errors.New("it holds more than " + megabytes(maxSharedTextBytes) + " of text")
}
