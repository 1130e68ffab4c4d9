package sheet

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"
)

const (
	maxPartBytes        = 16 << 20  // a part that is decoded whole
	maxSharedTextBytes  = 128 << 20 // the distinct text of all cells, which stays in memory
	sharedTextItemBytes = 4
)

// workbook is an open XLSX file. It is read here, not by excelize, whose row stream does not tell
// the number 1.234 from the text "1.234", and ends without an error where a worksheet is damaged.
type workbook struct {
	archive *zip.Reader
	epoch   time.Time
	formats []numberFormat // by style number
	shared  sharedText
}

// Spreadsheets count days from one of these.
var (
	epoch1900 = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	epoch1904 = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
)

type workbookPart struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

// worksheets opens an XLSX file, and gives the sheet that is named, or else all that are not hidden.
func worksheets(file *io.SectionReader, only string) ([]grid, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}
	var unpacked uint64 // archive/zip holds each part to the size that it declares.
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, MaxUnpackedBytes+1); unpacked > MaxUnpackedBytes {
			return nil, refuse(0, "the workbook unpacks to more than %s: split it, or save it as CSV", megabytes(MaxUnpackedBytes))
		}
	}

	book := &workbook{archive: archive, epoch: epoch1900}
	contents, parts, err := book.load()
	if err != nil {
		return nil, damaged(err)
	}

	var grids []grid
	for _, sheet := range contents.Sheets {
		visible := cmp.Or(sheet.State, "visible") == "visible"
		if only == "" && visible || strings.EqualFold(only, sheet.Name) {
			grids = append(grids, worksheet{book, sheet.Name, parts[sheet.ID]})
		}
	}
	if len(grids) == 0 {
		return nil, refuse(0, "the workbook has no sheet %.40q", only)
	}
	return grids, nil
}

// load reads all but the worksheets, and gives their list and their parts' names.
func (b *workbook) load() (contents workbookPart, parts map[string]string, err error) {
	top, err := b.related("")
	if err != nil {
		return contents, nil, err
	}
	if err := b.decode(top["officeDocument"], &contents); err != nil {
		return contents, nil, err
	}
	if contents.Properties.Date1904 {
		b.epoch = epoch1904
	}

	if parts, err = b.related(top["officeDocument"]); err != nil {
		return contents, nil, err
	}
	return contents, parts, cmp.Or(b.loadFormats(parts["styles"]), b.loadSharedText(parts["sharedStrings"]))
}

// related gives the names of the parts that a part refers to, both by id and by type.
func (b *workbook) related(part string) (map[string]string, error) {
	var list struct {
		Relationships []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	if err := b.decode(folder+"_rels/"+name+".rels", &list); err != nil {
		return nil, err
	}

	parts := make(map[string]string)
	for _, related := range list.Relationships {
		target, absolute := strings.CutPrefix(related.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		parts[related.ID], parts[path.Base(related.Type)] = target, target
	}
	return parts, nil
}

func (b *workbook) decode(name string, into any) error {
	part, err := b.archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it has no part %.60q", name)
	}
	if err != nil {
		return err
	}
	defer part.Close()

	return xml.NewDecoder(io.LimitReader(part, maxPartBytes)).Decode(into)
}

func damaged(cause error) error {
	return refuse(0, "the file cannot be read as an XLSX workbook (%.200v): save it again as XLSX or CSV", cause)
}
