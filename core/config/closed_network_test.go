package config

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"kube-aws/core/shared/noproxy"
)

const proxied = "httpProxy: {url: 'http://proxy.example.com:3128', noProxy: [%s]}\n"

func TestTheNoProxyListIsCompleted(t *testing.T) {
	const own = "0.0.0.0,10.0.0.0/16,10.2.0.0/16,10.3.0.0/24,%s127.0.0.1,169.254.169.254,cluster.local," +
		"cluster.local.,demo.internal,%s"
	secondRange := strings.Replace(head, "availabilityZone: us-west-2a\n", "", 1) +
		"vpc: {id: vpc-1}\nsubnets: [{name: a, availabilityZone: us-west-2a, instanceCIDR: 100.64.0.0/24}]\n"
	for text, want := range map[string]string{
		head + fmt.Sprintf(proxied, "'*.Example.com', .example.com, example.com., 10.0.0.0/16"): fmt.Sprintf(own, "",
			"example.com,example.com.,localhost,s3.dualstack.us-west-2.amazonaws.com,s3.us-west-2.amazonaws.com,svc"),
		secondRange + fmt.Sprintf(proxied, ""): fmt.Sprintf(own, "100.64.0.0/24,", "localhost,svc"),
	} {
		c, _ := parseWithWarnings(t, text)
		expect(t, text, c.ProxyVariables(), []Variable{
			{"http_proxy", c.HTTPProxy.URL}, {"https_proxy", "http://proxy.example.com:3128"}, {"no_proxy", want},
		})
	}
	c, _ := parseWithWarnings(t, head+fmt.Sprintf(proxied, "")+"vpcEndpoints: {enabled: true}")
	if list := strings.Join(c.NoProxy(), ","); !strings.Contains(list, ",ec2.us-west-2.amazonaws.com,") {
		t.Errorf("the endpoints are not in %s", list)
	}
}

func TestGoPassesTheProxyForNamesWithAFinalDot(t *testing.T) {
	c, _ := parseWithWarnings(t, head+fmt.Sprintf(proxied, ".corp.example., '*.Other.example.'"))
	// Go compares a name with the entries letter by letter, and so does Covers.
	for host, direct := range map[string]bool{
		"source.flux.svc.cluster.local.": true, "source.flux.svc.cluster.local": true,
		"git.corp.example.": true, "git.corp.example": true, "other.example.": true, "another.example.": false,
	} {
		expect(t, host, noproxy.Covers(c.NoProxy(), host), direct)
	}
	expect(t, "what Validate says", c.Validate(), nil)
}

func TestARenderOfTheFirstEditionHadNoFinalDots(t *testing.T) {
	read := func(string) ([]byte, error) { return []byte(head + fmt.Sprintf(proxied, ".corp.example.")), nil }
	c, err := Edition(0).Load("cluster.yaml", read)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the list", c.HTTPProxy.NoProxy, []string{"corp.example"})
}

func TestAMirrorGetsTheCAAndLoginOfItsHostHoweverItIsSpelt(t *testing.T) {
	both, ca, login := Registry{CA: "ca", Login: true}, Registry{CA: "ca"}, Registry{Login: true}
	for _, test := range []struct {
		written string
		hosts   Registries
		want    Mirror
	}{
		{"https://m.test:443/v2/hub", Registries{"m.test": both}, Mirror{"https://m.test/v2/hub", "m.test"}},
		{"https://m.test/v2/Hub", Registries{"m.test:443": both}, Mirror{"https://m.test:443/v2/Hub", "m.test:443"}},
		{"http://m.test:80", Registries{"m.test": login}, Mirror{"http://m.test", ""}},
		{"https://M.Test.:5000", Registries{"m.test:5000": both}, Mirror{"https://m.test:5000", "m.test:5000"}},
		{"https://m.test:443", Registries{"m.test": ca}, Mirror{"https://m.test:443", "m.test"}},
		{"https://m.test", Registries{"m.test": ca, "m.test:443": login}, Mirror{"https://m.test:443", "m.test"}},
		{"https://m.test:443", Registries{"m.test": both, "m.test:443": both},
			Mirror{"https://m.test:443", "m.test:443"}},
		{"https://m.test:5000", Registries{"m.test": both}, Mirror{"https://m.test:5000", ""}},
		{"http://m.test", Registries{"m.test:443": both}, Mirror{"http://m.test", ""}},
	} {
		// containerd refuses a file with one URL twice.
		test.hosts["docker.io"] = Registry{Mirrors: []string{test.written, test.want.URL}}
		expect(t, test.written, (&Cluster{Registries: test.hosts}).RegistryMirrors("docker.io"), []Mirror{test.want})
	}
}

func someCertificate(t *testing.T) string {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestARegistrysCAMayBePastedAsItComes(t *testing.T) {
	ca := someCertificate(t)
	for _, pasted := range []string{ca, "subject=CN = mirror\n" + ca, strings.ReplaceAll(ca, "\n", " \n  "),
		strings.TrimSpace(ca)} {
		c, _ := parseWithWarnings(t, head+fmt.Sprintf("registries: {Index.Docker.io: {ca: %q}}", pasted))
		expect(t, pasted, c.Registries, map[string]Registry{"docker.io": {CA: ca}})
		expect(t, "what Validate says", c.Validate(), nil)
	}
}

func TestFaultsOfClosedNetworks(t *testing.T) {
	const ecr = "111122223333.dkr.ecr.us-west-2.amazonaws.com"
	ca := someCertificate(t)
	withCA := func(text string) string { return fmt.Sprintf("registries: {a.example: {ca: %q}}", text) }
	for _, test := range []expectation{
		{"httpProxy: {url: 'proxy:3128'}", "expected a URL with a port"},
		{"httpProxy: {url: 'http://proxy'}", "expected a URL with a port"},
		{"httpProxy: {url: 'http://proxy:99999'}", "no port from 1 to 65535"},
		{"httpProxy: {url: 'http://me:secret@proxy:3128'}", "no password"},
		{"httpProxy: {noProxy: [example.com]}", "no effect without httpProxy.url"},
		{fmt.Sprintf(proxied, "'a.example,b.example'"), "expected one domain"},
		{fmt.Sprintf(proxied, "'example.com:443'"), "with no port"},
		{fmt.Sprintf(proxied, "'*'"), "expected one domain"},
		{fmt.Sprintf(proxied, "'10.0.'"), "not a whole address"},
		{fmt.Sprintf(proxied, "10.0.0.1/8"), `did you mean "10.0.0.0/8"`},
		{"registries: {'https://a.example': {login: true}}", "with no scheme or path"},
		{"registries: {a.example: {}}", "has no effect"},
		{"registries: {default: {login: true}}", "belongs to one host"},
		{"registries: {" + ecr + ": {login: true}}", "switch on addons.ecr"},
		{withCA("certs/ca.pem"), "not a file's name"},
		{withCA(ca + ca[:80]), "expected whole certificates"},
		{withCA(ca + "-----BEGIN EC PRIVATE KEY-----"), "holds a private key"},

		{fmt.Sprintf(proxied, "") + "releaseChannel: lts\nvpc: {id: vpc-1}",
			"fetches its config from S3 without the proxy"},
		{fmt.Sprintf(proxied, strings.Repeat("a.example.com, ", 300)), "keep to 4000"},
		{"registries: {docker.io: {login: true}, index.docker.io: {login: true}}", `duplicate key "docker.io"`},
		{"registries: {A.example: {mirrors: ['https://b.example', 'https://b.example/']}}",
			"registries.A.example.mirrors: https://b.example is listed twice"},
		{"registries: {default: {mirrors: ['https://" + ecr + "']}}", "name it in images.mirror"},
		{"registries: {default: {mirrors: ['http://a.example']}, a.example: {login: true}}", "in the clear"},
		{"registries: {default: {mirrors: ['http://a.example:80']}, a.example: {login: true}}", "in the clear"},
		{"registries: {default: {mirrors: ['https://" + ecr + ":443']}}", "name it in images.mirror"},
		{"registries: {default: {mirrors: ['https://a.example:5000']}, a.example: {login: true}}",
			"a.example:5000 gets neither the CA nor the login of a.example"},
		{"registries: {a.example: {login: true}}\nimages: {mirror: 'a.example:443/k8s'}",
			"images.mirror: a.example:443 gets neither"},
	} {
		_, warnings, err := parseAny(t, head+test.text)
		if got := fmt.Sprint(err, warnings); !strings.Contains(got, test.want) {
			t.Errorf("%s\ngot  %s\nwant %s", test.text, got, test.want)
		}
	}
}
