package node

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/coreos/ignition/v2/config/v3_4/types"
	"github.com/vincent-petithory/dataurl"
)

// standIn, with a number after it, is the source of each file while its config is merged, validated and encoded.
const standIn = "data:,kube-aws-shared-"

// shared holds and encodes each file once, however many groups get it.
type shared struct {
	contents map[string][]byte
	decoded  map[string]*dataurl.DataURL
	// The stand-ins of contents and of fragments' sources.
	ofContent map[contentID]*string
	ofSource  map[string]*string
	// encoded has the JSON text of each stand-in's source, without quotes.
	encoded [][]byte
	// shown has the YAML of what groups get beside plain files, by its JSON.
	shown map[string]string
}

// contentID tells contents apart without reading them.
type contentID struct {
	first  *byte
	length int
}

func newShared() *shared {
	return &shared{
		contents: map[string][]byte{}, decoded: map[string]*dataurl.DataURL{},
		ofContent: map[contentID]*string{}, ofSource: map[string]*string{}, shown: map[string]string{},
	}
}

func (s *shared) bytes(content string) []byte {
	if s.contents[content] == nil {
		s.contents[content] = []byte(content)
	}
	return s.contents[content]
}

// inline decodes a source. It is nil for one that a node downloads.
func (s *shared) inline(source string) *dataurl.DataURL {
	if _, known := s.decoded[source]; !known {
		s.decoded[source], _ = dataurl.DecodeString(source)
	}
	return s.decoded[source]
}

func (s *shared) add(encoded []byte) *string {
	s.encoded = append(s.encoded, encoded)
	return new(standIn + strconv.Itoa(len(s.encoded)-1))
}

// source gives the stand-in for a file's content.
func (s *shared) source(content []byte) *string {
	id := contentID{length: len(content)}
	if len(content) > 0 {
		id.first = &content[0]
	}
	if s.ofContent[id] == nil {
		s.ofContent[id] = s.add(base64.StdEncoding.AppendEncode([]byte("data:;base64,"), content))
	}
	return s.ofContent[id]
}

// standIns copies a fragment with stand-ins for its inline files.
func (s *shared) standIns(fragment types.Config) types.Config {
	fragment.Storage.Files = slices.Clone(fragment.Storage.Files)
	for i, file := range fragment.Storage.Files {
		source := file.Contents.Source
		if source == nil || s.inline(*source) == nil {
			continue
		}
		if s.ofSource[*source] == nil {
			quoted, _ := json.Marshal(*source) // any string can be encoded
			s.ofSource[*source] = s.add(quoted[1 : len(quoted)-1])
		}
		fragment.Storage.Files[i].Contents.Source = s.ofSource[*source]
	}
	return fragment
}

// fillIn puts the sources in place of their stand-ins, and ends the line.
// Text inside a JSON string cannot pass for one, since its quotes are escaped.
func (s *shared) fillIn(outline []byte) []byte {
	const key = `"source":"`
	var parts [][]byte
	for {
		at := bytes.Index(outline, []byte(key+standIn))
		if at < 0 {
			return bytes.Join(append(parts, outline, []byte("\n")), nil)
		}
		before, rest := outline[:at+len(key)], outline[at+len(key):]
		end := bytes.IndexByte(rest, '"')
		source := rest[:end]
		if number, err := strconv.ParseUint(string(source[len(standIn):]), 10, 0); err == nil && number < uint64(len(s.encoded)) {
			source = s.encoded[number]
		}
		parts, outline = append(parts, before, source), rest[end:]
	}
}
