package folder

import "testing"

func TestACheckoutsLineEndsAreUndoneInAnyEncoding(t *testing.T) {
	for onDisk, want := range map[string]string{
		"café\r\nb\r\n":      "café\nb\n",
		"caf\xe9\r\nb\r\n":   "caf\xe9\nb\n",
		"\xff\x01\r\n\x02":   "\xff\x01\r\n\x02",
		"\xff\x00\r\n":       "\xff\x00\r\n",
		"\xff\r\na\nkey\r\n": "\xff\r\na\nkey\r\n",
	} {
		if got := string(withLF([]byte(onDisk))); got != want {
			t.Errorf("%q became %q, want %q", onDisk, got, want)
		}
	}
}
