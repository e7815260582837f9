package config

import (
	"golang.org/x/text/encoding"

	"kube-aws/core/internal/document"
)

// Text gives a file that a person saved as UTF-8 with no byte order mark. A
// mark says that it is UTF-8 or UTF-16; without one its bytes stay as they are.
func Text(data []byte) []byte { return document.Decode(data, encoding.Nop) }
