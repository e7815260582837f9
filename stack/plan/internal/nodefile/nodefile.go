// Package nodefile reads what an Ignition config puts on a node.
package nodefile

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_4/types"
	"github.com/vincent-petithory/dataurl"
)

// UnitFolder is where Files has the systemd units.
const UnitFolder = "/etc/systemd/system/"

// OtherSettings stands for all in a config that is not a file: users, disks and the like.
const OtherSettings = "(other Ignition settings)"

// Files holds a config's files, units and links by path.
type Files map[string]File

// File is one of them. Two Files of one Reader are equal if a node gets the same from both.
type File struct {
	Exists bool
	// Attributes are its mode and owner, or a unit's state.
	Attributes string
	Masked     bool

	// content stays encoded until it is wanted.
	content        *string
	isURL, gzipped bool
}

// Reader holds each content once, however many configs have it.
type Reader struct {
	numbers  map[string]int
	contents []*string
}

func (r *Reader) number(content []byte) int {
	n, known := r.numbers[string(content)]
	if !known {
		if r.numbers == nil {
			r.numbers = map[string]int{}
		}
		text := string(content)
		n, r.contents = len(r.contents), append(r.contents, &text)
		r.numbers[text] = n
	}
	return n
}

// numbered begins a source that abridge has put a number for.
const numbered = "data:#"

// abridge takes the inline files out of a config. They are nearly all of its
// bytes, and pools share them, so decoding them as JSON would be most of a plan's cost.
func (r *Reader) abridge(config []byte) []byte {
	const key = `"source":"`
	var short []byte
	for {
		start := bytes.Index(config, []byte(key+"data:"))
		if start < 0 {
			return append(short, config...)
		}
		short, config = append(short, config[:start+len(key)]...), config[start+len(key):]
		if end := bytes.IndexByte(config, '"'); end >= 0 && bytes.IndexByte(config[:end], '\\') < 0 {
			short, config = strconv.AppendInt(append(short, numbered...), int64(r.number(config[:end])), 10), config[end:]
		}
	}
}

// restore undoes abridge for one source.
func (r *Reader) restore(source string) *string {
	if digits, found := strings.CutPrefix(source, numbered); found {
		if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n < len(r.contents) {
			return r.contents[n]
		}
	}
	return r.hold(source)
}

func (r *Reader) hold(content string) *string {
	n := r.number([]byte(content))
	return r.contents[n]
}

func (r *Reader) resource(resource types.Resource, attributes string) File {
	return File{Attributes: attributes, content: r.restore(valueOf(resource.Source)), isURL: resource.Source != nil, gzipped: valueOf(resource.Compression) == "gzip"}
}

// Read reads one config.
func (r *Reader) Read(ignition []byte) (Files, error) {
	var config types.Config
	if err := json.Unmarshal(r.abridge(ignition), &config); err != nil {
		return nil, err
	}
	files := make(Files, len(config.Storage.Files)+len(config.Systemd.Units)+1)
	add := func(path string, file File) {
		for files[path].Exists {
			path += " (again)"
		}
		file.Exists = true
		files[path] = file
	}
	for _, file := range config.Storage.Files {
		add(file.Path, r.resource(file.Contents, fileAttributes(file)))
		for _, part := range file.Append {
			add(file.Path+" (appended)", r.resource(part, ""))
		}
	}
	for _, link := range config.Storage.Links {
		target := valueOf(link.Target)
		add(link.Path, File{Attributes: joinWords(flag(link.Hard, "hard", ""), "link to", target, owner(link.Node)), Masked: target == "/dev/null"})
	}
	for _, unit := range config.Systemd.Units {
		state := joinWords(flag(unit.Enabled, "enabled", "disabled"), flag(unit.Mask, "masked", "unmasked"))
		if unit.Contents != nil || state != "" {
			add(UnitFolder+unit.Name, File{Attributes: state, Masked: unit.Mask != nil && *unit.Mask, content: r.hold(valueOf(unit.Contents))})
		}
		for _, dropIn := range unit.Dropins {
			add(UnitFolder+unit.Name+".d/"+dropIn.Name, File{content: r.hold(valueOf(dropIn.Contents))})
		}
	}
	config.Storage.Files, config.Storage.Links, config.Systemd.Units = nil, nil, nil
	for _, resources := range [][]types.Resource{config.Ignition.Config.Merge, config.Ignition.Security.TLS.CertificateAuthorities} {
		for i, resource := range resources {
			resources[i].Source = r.restore(valueOf(resource.Source))
		}
	}
	rest, err := json.MarshalIndent(config, "", "  ")
	add(OtherSettings, File{content: r.hold(string(rest) + "\n")})
	return files, err
}

// Size is the length of the content as the config encodes it.
func (f File) Size() int { return len(valueOf(f.content)) }

// Remote says that the node downloads the content.
func (f File) Remote() bool { return f.isURL && !strings.HasPrefix(*f.content, "data:") }

// maxInflated bounds how much of a compressed file is read.
const maxInflated = 4 << 20

// Text gives the content or, for a file that the node downloads, its address.
func (f File) Text() string {
	content := valueOf(f.content)
	if !f.isURL {
		return content
	}
	data, err := decode(content)
	if err != nil {
		return "(from " + content + ")\n"
	}
	if !f.gzipped {
		return string(data)
	}
	if reader, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if inflated, err := io.ReadAll(io.LimitReader(reader, maxInflated)); err == nil && len(inflated) < maxInflated {
			return string(inflated)
		}
	}
	return string(data)
}

func decode(source string) ([]byte, error) {
	// The library's lexer takes a goroutine and a step for each byte.
	if encoded, plain := strings.CutPrefix(source, "data:;base64,"); plain {
		return base64.StdEncoding.DecodeString(encoded)
	}
	url, err := dataurl.DecodeString(source)
	if err != nil {
		return nil, err
	}
	return url.Data, nil
}
