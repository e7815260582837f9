// Package format defines the kinds of value in cluster.yaml, once for the
// decoder and the JSON Schema.
package format

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"kube-aws/core/config/redact"
	"kube-aws/core/internal/releases"
)

// Format is one kind of text.
type Format struct {
	// Pattern matches the whole text as written. Go and JSON Schema read it alike.
	Pattern string
	// Expected completes "expected ..." in a message.
	Expected string
	// MaxLength counts characters; 0 is no limit.
	MaxLength int

	multiline bool
	// clean may refuse a text that matches, and returns the spelling that a Cluster stores.
	clean func(string) (string, error)
}

const (
	arn       = `arn:aws[a-z-]*:`
	account   = `[A-Za-z0-9_-]+` // a placeholder draws a warning later
	dnsLabel  = `[A-Za-z0-9_]([A-Za-z0-9_-]*[A-Za-z0-9])?`
	dnsName   = dnsLabel + `(\.` + dnsLabel + `)*\.?`
	labelName = `[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?`
	version   = `[vV]?(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)([-+][0-9A-Za-z.+-]+)?`
	urlPath   = `(/[A-Za-z0-9._~%+@:=/-]*)?`
	urlHost   = `[A-Za-z0-9.-]+(:[0-9]+)?`
)

var formats = map[string]Format{
	"":     {},
	"text": {multiline: true},
	// The name is a DNS label of the private zone, and part of a bucket's name.
	"clusterName": {
		Pattern:   `[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?`,
		MaxLength: 63,
		Expected:  "letters, digits and hyphens, starting with a letter, as CloudFormation and DNS require",
	},
	"name": {
		Pattern:   `[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?`,
		MaxLength: 63,
		Expected:  "letters and digits, with hyphens, dots or underscores between them",
	},
	"awsName": {MaxLength: 255},
	"awsService": {
		Pattern:   `[a-z0-9]+([.-][a-z0-9]+)*`,
		MaxLength: 128,
		Expected:  "a service's name in small letters, such as logs or ecr.api",
	},
	"region": {Pattern: `[a-z]{2,4}(-[a-z]+)+-[0-9]+`, Expected: "a region such as us-west-2"},
	"s3URI": {
		Pattern:   `s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[A-Za-z0-9_=-][A-Za-z0-9_.=-]*)*/?`,
		MaxLength: 512,
		Expected:  "s3://BUCKET or s3://BUCKET/FOLDER, the folder of letters, digits and _.=-",
		clean:     trimSlash,
	},
	"kmsKey": {
		Pattern:  arn + `kms:[a-z0-9-]+:` + account + `:key/[A-Za-z0-9-]+`,
		Expected: "a key's ARN, arn:aws:kms:REGION:ACCOUNT:key/ID (an alias does not work in IAM policies)",
	},
	"policy": {
		Pattern:  arn + `iam::` + account + `:policy/[A-Za-z0-9_+=,.@/-]+`,
		Expected: "a policy's ARN, arn:aws:iam::ACCOUNT:policy/NAME",
	},
	"instanceProfile": {
		Pattern:  arn + `iam::` + account + `:instance-profile/[A-Za-z0-9_+=,.@/-]+`,
		Expected: "arn:aws:iam::ACCOUNT:instance-profile/NAME",
	},
	"targetGroup": {
		Pattern:  arn + `elasticloadbalancing:[a-z0-9-]+:` + account + `:targetgroup/[A-Za-z0-9/-]+`,
		Expected: "a target group's ARN",
	},
	"topic": {
		Pattern:  arn + `sns:[a-z0-9-]+:` + account + `:[A-Za-z0-9_-]{1,256}(\.fifo)?`,
		Expected: "a topic's ARN, arn:aws:sns:REGION:ACCOUNT:NAME, and not a subscription's",
		clean:    cleanTopic,
	},
	"email": {
		Pattern:   `(mailto:)?` + emailAddress + `|[^<>@]*<` + emailAddress + `>`,
		MaxLength: 254,
		Expected:  "one email address in ASCII, such as ops@example.com",
		clean:     cleanEmail,
	},
	"account": {
		Pattern:  `[0-9]{4}-?[0-9]{4}-?[0-9]{4}`,
		Expected: "an AWS account's id of 12 digits",
		clean:    withoutDashes,
	},
	"role": {
		Pattern:   arn + `iam::` + account + `:role/[A-Za-z0-9_+=,.@/-]+`,
		MaxLength: 640,
		Expected:  "a role's ARN, arn:aws:iam::ACCOUNT:role/NAME, and not a session's or a user's",
	},
	"group": {Pattern: `.+`, MaxLength: 253, Expected: "a Kubernetes group's name"},
	"systemGroup": {
		Pattern:   `system:.+`,
		MaxLength: 253,
		Expected:  "a group that starts with system:, since no other needs listing",
	},
	"namespaces": {
		Pattern:   `[a-z0-9*]([a-z0-9*-]*[a-z0-9*])?`,
		MaxLength: 63,
		Expected:  "a Kubernetes name of small letters, digits and hyphens, in which * may stand for any characters",
	},
	"objectName": {
		Pattern:   `[a-z0-9]([a-z0-9.-]*[a-z0-9])?`,
		MaxLength: 253,
		Expected:  "a Kubernetes name of small letters, digits, hyphens and dots",
	},
	"roleName": {
		Pattern:   `[A-Za-z0-9_+=,.@-]+`,
		MaxLength: 64,
		Expected:  "letters, digits and _+=,.@-",
	},
	"action": {
		Pattern:  `\*|[A-Za-z0-9-]+:[A-Za-z0-9*?]+`,
		Expected: "an action such as s3:GetObject",
	},
	"sid":      {Pattern: `[A-Za-z0-9]+`, Expected: "letters and digits, as IAM requires"},
	"resource": {Pattern: `\*|arn:.+`, Expected: "an ARN or *"},
	"hostedZone": {
		Pattern:  `(/?hostedzone/)?[A-Za-z0-9]{1,32}`,
		Expected: "a hosted zone's id, such as Z0123456789ABC",
		clean:    lastSegment,
	},
	"tagKey":   {Pattern: `.+`, MaxLength: 128, Expected: "a tag's name"},
	"tagValue": {MaxLength: 256, multiline: true},
	"cidr": {
		Pattern:  `[0-9.]+/[0-9]+`,
		Expected: "an IPv4 network such as 10.0.0.0/16",
		clean:    cleanCIDR,
	},
	"ip": {Pattern: `[0-9A-Fa-f.:]+`, Expected: "an IP address", clean: cleanIP},
	"host": {
		Pattern:   dnsName,
		MaxLength: 253,
		Expected:  "a DNS name or an IPv4 address, with no scheme or port",
		clean:     cleanHost,
	},
	"san": {
		Pattern:   `(\*\.)?` + dnsName,
		MaxLength: 253,
		Expected:  "a DNS name",
		clean:     cleanHost,
	},
	"version": {
		Pattern:  version,
		Expected: "a version with three numbers, such as v2.1.5",
		clean:    withV,
	},
	"kubernetesVersion": {
		Pattern:  version,
		Expected: "a version with three numbers, such as " + releases.Newest().Patch,
		clean:    withV,
	},
	"instanceType": {
		Pattern:  `[a-z][a-z0-9-]*\.[a-z0-9-]+`,
		Expected: "an instance type such as t3.medium",
	},
	"price": {Pattern: `[0-9]*\.?[0-9]+`, Expected: "dollars per hour, such as 0.05"},
	"sshKey": {
		Pattern:  `(.* )?(ssh|ecdsa|sk)-\S+ \S.*`,
		Expected: "a public key on one line, such as ssh-ed25519 AAAA...",
	},
	"labelKey": {
		Pattern:   `([a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/)?` + labelName,
		MaxLength: 317,
		Expected:  "a Kubernetes name of up to 63 letters, digits and _.-, after an optional DOMAIN/",
	},
	"labelValue": {
		Pattern:  `(` + labelName + `)?`,
		Expected: "up to 63 letters and digits, with _.- between them",
	},
	"flag": {
		Pattern:  `-{0,2}[a-z0-9][a-z0-9_.-]*`,
		Expected: "a flag's name, such as max-pods",
		clean:    trimDashes,
	},
	"gate": {Pattern: `[A-Za-z][A-Za-z0-9]*`, Expected: "a feature gate's name"},
	"unit": {
		Pattern:   `[A-Za-z0-9_][A-Za-z0-9_.@\\-]*\.(service|socket|timer|mount|automount|path|target|slice|swap)`,
		MaxLength: 200,
		Expected:  "a unit's name, such as backup.service",
	},
	"dropIn": {
		Pattern:   `[A-Za-z0-9_][A-Za-z0-9_.@-]*\.conf`,
		MaxLength: 200,
		Expected:  "a file name such as 10-limits.conf",
	},
	"issuer": {
		Pattern:   `https://` + urlHost + urlPath,
		MaxLength: 255,
		Expected:  "an https URL with no query",
	},
	"baseURL": {
		Pattern:  `https?://` + urlHost + urlPath,
		Expected: "an http or https URL with no password or query",
		clean:    trimSlash,
	},
	"proxyURL": {
		Pattern:   `[Hh][Tt][Tt][Pp][Ss]?://[A-Za-z0-9.-]+:[0-9]+/?`,
		MaxLength: 270,
		Expected:  "a URL with a port and no password, such as http://proxy.example.com:3128",
		clean:     cleanProxy,
	},
	"noProxy": {
		Pattern:   `(\*?\.)?` + dnsName + `|[0-9.]+/[0-9]+`,
		MaxLength: 253,
		Expected:  "one domain, IPv4 address or network, with no port, such as example.com or 10.0.0.0/8",
		clean:     cleanNoProxy,
	},
	"registry": {
		Pattern:   `default|` + dnsLabel + `((\.` + dnsLabel + `)+(:[0-9]+)?|:[0-9]+)`,
		MaxLength: 253,
		Expected: "a registry's host with no scheme or path, such as docker.io or registry.example.com:5000, or the " +
			"word default",
		clean: cleanRegistry,
	},
	"certificates": {MaxLength: 64 << 10, multiline: true, clean: cleanCertificates},
	"repository": {
		Pattern:  urlHost + `(/[a-z0-9._-]+)*/?`,
		Expected: "a registry, with an optional path and no scheme, such as registry.example.com/k8s",
		clean:    trimSlash,
	},
	"image": {
		Pattern:  `[A-Za-z0-9][A-Za-z0-9._:/-]*(@sha[0-9]+:[A-Za-z0-9]+)?`,
		Expected: "an image with no login, such as registry.example.com/pause:3.10",
	},
	"sha256": {Pattern: `[0-9A-Fa-f]{64}`, Expected: "a SHA-256 of 64 hex digits", clean: lower},
}

// Named returns a format. The name id:PREFIX stands for an AWS id with that prefix.
func Named(name string) Format {
	if prefix, ok := strings.CutPrefix(name, "id:"); ok {
		return Format{Pattern: prefix + `-[0-9a-z]+`, Expected: "an id such as " + prefix + "-0123456789abcdef0"}
	}
	format, ok := formats[name]
	if !ok {
		panic("no format is named " + name) // a misspelt struct tag
	}
	return format
}

// compiled caches the patterns' regular expressions.
var compiled sync.Map

// Clean checks a text against the named format, and returns the spelling that a Cluster stores.
func Clean(name, text string) (string, error) {
	if name == "text" {
		return text, nil
	}
	format := Named(name)
	if !format.multiline {
		text = strings.TrimRight(text, "\n") // a block scalar ends in one
	}
	if format.Pattern != "" && name != "tagKey" {
		text = strings.TrimSpace(text)
	}
	switch length := len([]rune(text)); {
	case strings.Contains(strings.ToLower(text), "{{resolve:"):
		return "", errors.New("CloudFormation would replace {{resolve:...}} with a parameter or secret; " +
			"write the value itself")
	case strings.ContainsFunc(text, format.forbids):
		return "", fmt.Errorf("%.80q has a line break or control character; write it on one line", redact.Value(text))
	case format.MaxLength > 0 && length > format.MaxLength:
		return "", fmt.Errorf("%d characters is too long; the limit is %d", length, format.MaxLength)
	case name == "kubernetesVersion" && strings.Contains(text, "/"):
		return "", errors.New("this is a URL or an image, not a version; give the version here, and its location in " +
			"downloads.kubernetes and images.kubernetes")
	case format.Pattern != "" && !matches(format.Pattern, text):
		return "", fmt.Errorf("expected %s, found %.80q", format.Expected, redact.Value(text))
	case format.clean != nil:
		return format.clean(text)
	}
	return text, nil
}

// forbids reports whether r is a control character that the format does not allow.
func (f Format) forbids(r rune) bool {
	if f.multiline && (r == '\n' || r == '\t') {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
}

func matches(pattern, text string) bool {
	expression, ok := compiled.Load(pattern)
	if !ok {
		expression, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(`^(?:`+pattern+`)$`))
	}
	return expression.(*regexp.Regexp).MatchString(text)
}

func trimSlash(text string) (string, error)  { return strings.TrimRight(text, "/"), nil }
func trimDashes(text string) (string, error) { return strings.TrimLeft(text, "-"), nil }
func lower(text string) (string, error)      { return strings.ToLower(text), nil }
func withV(text string) (string, error)      { return "v" + strings.TrimLeft(text, "vV"), nil }

func withoutDashes(text string) (string, error) { return strings.ReplaceAll(text, "-", ""), nil }

func lastSegment(text string) (string, error) { return text[strings.LastIndex(text, "/")+1:], nil }

func cleanHost(text string) (string, error) {
	for label := range strings.SplitSeq(text, ".") {
		if len(label) > 63 {
			return "", fmt.Errorf("%q is too long for a part of a DNS name; the limit is 63", label)
		}
	}
	return strings.ToLower(strings.TrimSuffix(text, ".")), nil
}

func cleanIP(text string) (string, error) {
	ip, err := netip.ParseAddr(text)
	if err != nil {
		return "", fmt.Errorf("expected an IP address, found %q", text)
	}
	return ip.String(), nil
}

func cleanCIDR(text string) (string, error) {
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return "", fmt.Errorf("expected an IPv4 network such as 10.0.0.0/16, found %q", text)
	}
	if network != network.Masked() {
		return "", fmt.Errorf("%s is not the start of its network; did you mean %q?", text, network.Masked())
	}
	return text, nil
}
