// Package document reads a YAML file as people save it into a plain tree that
// knows its positions, and edits such files without disturbing them.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that is read.
const MaxSize = 4 << 20

// Style is how a file stores its text.
type Style struct {
	encoding encoding.Encoding
	crlf     bool
}

// Decode gives UTF-8 with no byte order mark. Data that has no mark is read as unmarked.
func Decode(data []byte, unmarked encoding.Encoding) []byte {
	// These decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	return text
}

// Text converts a file to UTF-8 with bare newlines and no byte order mark.
func Text(data []byte) ([]byte, Style, error) {
	if len(data) > MaxSize {
		return nil, Style{}, errors.New("the file is larger than 4 MiB; move big files to overrides/nodes/")
	}
	style := Style{encoding: storedEncoding(data)}
	text := Decode(data, style.encoding)
	style.crlf = bytes.Contains(text, []byte("\r\n"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	return text, style, checkCharacters(text)
}

// Restore stores text the way the file did.
func (s Style) Restore(text []byte) ([]byte, error) {
	if s.crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return s.encoding.NewEncoder().Bytes(text)
}

// storedEncoding is what an edited file is written back in.
func storedEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case len(data) > 1 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(data) > 1 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// checkCharacters names the line, which the YAML parser does not.
func checkCharacters(text []byte) error {
	line := 1
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\n':
			line++
		case r == utf8.RuneError && size == 1:
			return fmt.Errorf("line %d: byte 0x%02X is not UTF-8; save the file as UTF-8", line, text[0])
		case r < ' ' && r != '\t', r >= 0x7f && r < 0xa0, r == '\u2028', r == '\u2029':
			return fmt.Errorf("line %d: remove the control character %U", line, r)
		}
		text = text[size:]
	}
	return nil
}
