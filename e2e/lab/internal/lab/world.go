//go:build linux

package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab/machine"
	"kube-aws/e2e/lab/internal/lab/mirror"
	"kube-aws/e2e/lab/internal/lab/parts"
)

const (
	// stateDir exists in the lab's mount namespace only.
	stateDir    = "/run/lab"
	awsAddress  = machine.Gateway + ":4566"
	awsEndpoint = "http://" + awsAddress

	// Registry is the host of the mirror, for images and downloads.
	Registry = machine.Gateway + ":5000"
	// AppImage holds busybox.
	AppImage = Registry + "/busybox:lab"
)

// nodeEnvironment points nodes and their containers at the mocks.
var nodeEnvironment = []string{
	"AWS_ENDPOINT_URL=" + awsEndpoint,
	"AWS_EC2_METADATA_SERVICE_ENDPOINT=http://" + machine.MetadataAddress,
	// Some fifty Go programs share the machine's cores.
	"GOMAXPROCS=1", "GOGC=200",
}

// world is what all clusters of one run share.
var world struct {
	cache             parts.Cache
	cgroup            machine.Cgroup
	logs              string
	mirror            *mirror.Mirror
	mirrorCertificate []byte
}

// enterWorld furnishes the inner process's empty namespaces.
func enterWorld() (err error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if world.cache, err = parts.UserCache(); err != nil {
		return err
	}
	if world.cgroup, err = runCgroup(); err != nil {
		return err
	}
	// A run with a folder of its own leaves the usual one, which another run may be using.
	if world.logs = os.Getenv("KUBE_AWS_LAB_LOGS"); world.logs == "" {
		world.logs = world.cache.Path("logs")
		if err := os.RemoveAll(world.logs); err != nil {
			return err
		}
	}
	err = errors.Join(
		unix.Mount("proc", "/proc", "proc", 0, ""),
		unix.Mount("tmpfs", "/run", "tmpfs", 0, "mode=755"),
		os.Mkdir(stateDir, 0o755),
		machine.SetUpGateway(),
		world.cgroup.Create(),
		world.cgroup.Prefer(),
		world.cgroup.Add(os.Getpid()),
		os.MkdirAll(world.logs, 0o755),
	)
	if err != nil {
		return err
	}
	return errors.Join(useLabResolver(), becomeOperator(), serveMirror())
}

func useLabResolver() error {
	const resolver = "/etc/resolv.conf"
	content := []byte("nameserver " + machine.Gateway + "\n")
	link, _ := os.Readlink(resolver)
	if _, rest, intoRun := strings.Cut(link, "/run/"); intoRun {
		target := "/run/" + rest // under the lab's own, empty /run
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644))
	}
	own := filepath.Join(stateDir, "resolv.conf")
	return errors.Join(os.WriteFile(own, content, 0o644), unix.Mount(own, resolver, "", unix.MS_BIND, ""))
}

// becomeOperator replaces the environment with that of someone who runs kube-aws and kubectl against the stand-in.
func becomeOperator() error {
	scratch := os.Getenv(scratchVariable)
	environment := append(standin.Env(awsEndpoint),
		scratchVariable+"="+scratch,
		"HOME="+stateDir,
		"KUBECONFIG="+filepath.Join(clusterDir, "kubeconfig"),
		"PATH="+scratch+":"+world.cache.Kubernetes(parts.NewKubernetes, "")+":"+world.cache.Conformance("")+
			":/usr/sbin:/usr/bin:/sbin:/bin",
	)
	os.Clearenv()
	for _, setting := range environment {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(stateDir, "environment"), []byte(strings.Join(environment, "\n")+"\n"), 0o644)
}

func serveMirror() error {
	listener, certificate, err := listenTLS(Registry, "lab mirror")
	if err != nil {
		return err
	}
	world.mirrorCertificate = certificate
	flanneld := filepath.Join(os.Getenv(scratchVariable), "flanneld")
	if world.mirror, err = mirror.New(world.cache, flanneld, nodeEnvironment, certificate); err != nil {
		return err
	}
	sites.Handle("/", world.mirror)
	serve(listener, sites)
	return nil
}

// listenTLS listens at the gateway with a new certificate that is its own CA, and returns that in PEM.
func listenTLS(address, name string) (net.Listener, []byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.ParseIP(machine.Gateway)}, NotAfter: time.Now().AddDate(1, 0, 0),
		NotBefore: time.Now(),
		IsCA:      true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = name
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	listener, err := tls.Listen("tcp", address, &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
	})
	return listener, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), err
}

func serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return server
}
