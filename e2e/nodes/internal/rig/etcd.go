//go:build linux

package rig

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Database is the file in which a fake member keeps its data, which is any short text.
const Database = "/var/lib/etcd/data/member/snap/db"

// Etcd is a fake etcd cluster, with etcdctl and etcdutl. It starts healthy, led by etcd-0.
// A member runs while its node's etcd.service is active.
type Etcd struct {
	Members   []Member
	Leader    string
	ClusterID string

	c     *Cluster
	nodes map[string]*Node
}

// Member is an entry of etcd's member list.
type Member struct {
	ID            uint64
	Name, PeerURL string
}

// Members' ids follow this one, so they differ only where a float has no digits left.
const firstMemberID uint64 = 1 << 63

func (e *Etcd) found() {
	e.Leader, e.ClusterID, e.nodes = "etcd-0", "1", map[string]*Node{}
	for _, instance := range e.c.AWS.Instances() {
		if name := instance.Tags["kube-aws:group"]; strings.HasPrefix(name, "etcd-") {
			e.Members = append(e.Members, Member{firstMemberID + uint64(len(e.Members)), name, "https://" + name + "." + Stack + ".internal:2380"})
		}
	}
}

func (e *Etcd) install(n *Node) {
	e.nodes[n.Group] = n
	n.Fake("etcd", Prints(""))
	n.Fake("etcdctl", func(command Command) (string, error) { return e.etcdctl(n, command) })
	n.Fake("etcdutl", func(command Command) (string, error) { return etcdutl(n, command) })
	n.Fake("s_client", Fails("connection refused"))
	n.Fake("findmnt", Prints("/dev/xvdf\n"))
	n.Fake("blockdev", Prints("1073741824\n"))
	n.Fake("resize2fs", Prints(""))
}

// SetData gives a member's node a data folder.
func (n *Node) SetData(data string) {
	n.Write(Database, data)
	n.Write("/var/lib/etcd/data/member/wal/0.wal", "")
}

func (e *Etcd) id(name string) uint64 {
	if i := slices.IndexFunc(e.Members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return e.Members[i].ID
	}
	return 0
}

func (e *Etcd) runs(name string) bool {
	return e.nodes[name] == nil || e.nodes[name].unit("etcd.service").State == "active"
}

func (e *Etcd) hasQuorum() bool {
	running := 0
	for _, member := range e.Members {
		if e.runs(member.Name) {
			running++
		}
	}
	return running > len(e.Members)/2
}

func (e *Etcd) serve(from *Node, w http.ResponseWriter, r *http.Request) {
	name, _, _ := strings.Cut(r.Host, ".")
	if name == "127" {
		name = from.Group
	}
	switch {
	case !e.runs(name) || len(r.TLS.PeerCertificates) == 0:
		panic(http.ErrAbortHandler)
	case r.URL.Path == "/version":
	case r.URL.Path == "/v3/maintenance/status":
		fmt.Fprintf(w, `{"header":{"cluster_id":%q}}`, e.ClusterID)
	case r.URL.Path != "/readyz/linearizable_read":
		e.c.t.Errorf("the fake etcd does not know %s", r.URL.Path)
	case !e.hasQuorum():
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (e *Etcd) etcdctl(n *Node, command Command) (string, error) {
	switch {
	case strings.Contains(command.After("--endpoints"), "127.0.0.1") && !e.runs(n.Group), command.Has("member") && !e.hasQuorum():
		return "", errors.New("context deadline exceeded")
	case command.Has("endpoint status --write-out fields"):
		return fmt.Sprintf("\"MemberID\" : %d\n\"Leader\" : %d\n", e.id(n.Group), e.id(e.Leader)), nil
	case command.Has("snapshot save"):
		return "Snapshot saved\n", os.WriteFile(command.After("save"), []byte(Snapshot(n.Read(Database))), 0o600)
	case command.Has("member list"):
		var list strings.Builder
		for _, m := range e.Members {
			fmt.Fprintf(&list, "%x, started, %s, %s, %s, false\n", m.ID, m.Name, m.PeerURL, strings.Replace(m.PeerURL, ":2380", ":2379", 1))
		}
		return list.String(), nil
	case command.Has("member remove"):
		e.Members = slices.DeleteFunc(e.Members, func(m Member) bool { return fmt.Sprintf("%x", m.ID) == command.After("remove") })
		return "", nil
	case command.Has("member add"):
		added := Member{uint64(len(n.ran)), command.After("add"), command.After("--peer-urls")}
		if slices.ContainsFunc(e.Members, func(m Member) bool { return m.PeerURL == added.PeerURL }) {
			return "", errors.New("etcdserver: Peer URLs already exists")
		}
		e.Members = append(e.Members, added)
		return "", nil
	}
	return n.unknown("etcdctl", command)
}

const pageSize = 4096

// Snapshot has the outline of a snapshot of that data: a whole page, then its SHA-256.
func Snapshot(data string) string {
	page := make([]byte, pageSize)
	copy(page, data)
	sum := sha256.Sum256(page)
	return string(page) + string(sum[:])
}

func etcdutl(n *Node, command Command) (string, error) {
	if !command.Has("snapshot restore") {
		return n.unknown("etcdutl", command)
	}
	snapshot, err := os.ReadFile(command.After("restore"))
	if err != nil {
		return "", err
	}
	data, _, _ := bytes.Cut(snapshot, []byte{0})
	if Snapshot(string(data)) != string(snapshot) {
		return "", errors.New("snapshot has the wrong sha256")
	}
	dir := command.After("--data-dir")
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("data-dir %q not empty", dir)
	}
	return "", errors.Join(
		os.MkdirAll(filepath.Join(dir, "member/wal"), 0o700), os.MkdirAll(filepath.Join(dir, "member/snap"), 0o700),
		os.WriteFile(filepath.Join(dir, "member/snap/db"), data, 0o600))
}
