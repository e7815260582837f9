package format

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// cleanProxy needs the port, since without one curl takes 1080 and Go takes 80.
func cleanProxy(text string) (string, error) {
	text = strings.ToLower(strings.TrimSuffix(text, "/"))
	if port, _ := strconv.Atoi(text[strings.LastIndex(text, ":")+1:]); port < 1 || port > 65535 {
		return "", fmt.Errorf("%q has no port from 1 to 65535", text)
	}
	return text, nil
}

// cleanNoProxy drops a domain's leading dot, which curl and Go read differently. It keeps a dot at the end.
func cleanNoProxy(text string) (string, error) {
	if strings.Contains(text, "/") {
		return cleanCIDR(text)
	}
	if _, err := netip.ParseAddr(text); err != nil && strings.Trim(text, "0123456789.") == "" {
		return "", fmt.Errorf("%q is not a whole address; write a network, such as 10.0.0.0/8", text)
	}
	domain, err := cleanHost(strings.TrimLeft(text, "*."))
	if strings.HasSuffix(text, ".") {
		domain += "."
	}
	return domain, err
}

// cleanRegistry maps Docker Hub's other hosts to docker.io, the name that image references use.
func cleanRegistry(text string) (string, error) {
	switch text = strings.ToLower(text); text {
	case "index.docker.io", "registry-1.docker.io":
		return "docker.io", nil
	}
	return text, nil
}

// cleanCertificates keeps the certificates, and drops what OpenSSL prints around them.
func cleanCertificates(text string) (string, error) {
	var trimmed, kept []byte
	for line := range strings.Lines(text) {
		trimmed = append(append(trimmed, strings.TrimSpace(line)...), '\n')
	}
	if bytes.Contains(trimmed, []byte("PRIVATE KEY-----")) {
		return "", errors.New("this holds a private key, which would be committed with rendered/; " +
			"keep only the certificates")
	}
	count := 0
	for block, rest := pem.Decode(trimmed); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return "", fmt.Errorf("block %d is not a certificate: %w", count+1, err)
		}
		kept, count = append(kept, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: block.Bytes})...), count+1
	}
	if count == 0 || count < strings.Count(text, "-----BEGIN ") {
		return "", errors.New("expected whole certificates in PEM, and not a file's name; write `ca: |`, and paste " +
			"them on the lines below it")
	}
	return string(kept), nil
}
