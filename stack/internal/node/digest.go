package node

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"sync"

	"kube-aws/builtin"
	"kube-aws/core/config"
	"kube-aws/stack/internal/group"
)

// BuiltinDigest sums up the files, templates and flags that kube-aws itself gives
// nodes, so that a plan can tell a change in those from an edit of the user's.
var BuiltinDigest = sync.OnceValue(func() string {
	digest := sha256.New()
	for _, folder := range []string{"addons", "nodes"} {
		err := fs.WalkDir(builtin.Files(), folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(builtin.Files(), name)
			fmt.Fprintf(digest, "%s %d %s", name, len(content), content)
			return err
		})
		if err != nil {
			panic(err) // embedded files cannot fail to read
		}
	}
	blank := &config.Cluster{}
	fmt.Fprint(digest, etcdFlags(blank, group.Group{}).list(),
		kubeAPIServer(blank).Flags, controllerManager(blank).Flags, scheduler(blank).Flags, kubeProxy(blank).Flags)
	return fmt.Sprintf("sha256-%.8x", digest.Sum(nil))
})
