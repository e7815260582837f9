// Package artifacts lists what a cluster's nodes download and pull, for filling a mirror.
package artifacts

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack"
)

// List is the JSON form, which is a documented interface.
type List struct {
	FormatVersion int        `json:"formatVersion"`
	Downloads     []Download `json:"downloads"`
	Images        []Image    `json:"images"`
}

// Download is a program, an archive of programs, or a file that an Ignition fragment fetches.
type Download struct {
	// ID is its key in downloads.checksums. It is empty for a fragment's file, which has no checksum file either.
	ID string `json:"id"`
	// Publisher is its original URL, and Location the URL from which this cluster gets it.
	Publisher string `json:"publisher"`
	Location  string `json:"location"`
	// ChecksumFilePublisher and ChecksumFileLocation are the same two URLs for the file with its checksum.
	ChecksumFilePublisher string `json:"checksumFilePublisher"`
	ChecksumFileLocation  string `json:"checksumFileLocation"`
	// SHA256 is the pinned checksum.
	SHA256 string `json:"sha256,omitempty"`
	// AssetKey is, with downloads.fromAssetBucket, the key in the bucket to which it is copied from Location.
	AssetKey string `json:"assetKey,omitempty"`
}

// Of lists a cluster's downloads, and the images in its rendered files. It warns of what it cannot read there.
func Of(c *config.Cluster, rendered stack.Rendered) (list List, warnings []string) {
	list.FormatVersion = 1
	var meta stack.Metadata
	_, meta.AssetPrefix = c.AssetLocation()
	unmirrored := *c
	unmirrored.Downloads = config.Downloads{}
	published := unmirrored.Artifacts()
	for i, artifact := range c.Artifacts() {
		download := Download{
			ID: artifact.ID, SHA256: artifact.SHA256, Publisher: published[i].URL, Location: artifact.URL,
			ChecksumFilePublisher: published[i].ChecksumURL, ChecksumFileLocation: artifact.ChecksumURL,
		}
		if c.Downloads.FromAssetBucket && artifact.SHA256 != "" {
			download.AssetKey = meta.DownloadKey(artifact.SHA256)
		}
		list.Downloads = append(list.Downloads, download)
	}
	ofFragments, fragmentWarnings := fragmentDownloads(rendered)
	list.Downloads = append(list.Downloads, ofFragments...)
	list.Images, warnings = images(c, rendered)
	return list, append(warnings, fragmentWarnings...)
}

// WriteText writes a line of five words for each file and image.
func (l List) WriteText(w io.Writer) error {
	var text strings.Builder
	line := func(kind, name, publisher, location, sha256 string) {
		fmt.Fprintln(&text, kind, cmp.Or(name, "-"), publisher, location, cmp.Or(sha256, "-"))
	}
	for _, d := range l.Downloads {
		line("download", d.ID, d.Publisher, d.Location, d.SHA256)
		if d.ChecksumFilePublisher != "" {
			line("checksum", d.ID, d.ChecksumFilePublisher, d.ChecksumFileLocation, "")
		}
	}
	for _, image := range l.Images {
		line("image", image.Name, image.Publisher, image.Location, "")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
