package command

import (
	"github.com/urfave/cli/v2"

	"kube-aws/core/config"
	"kube-aws/core/internal/folder"
)

// openFolder locks the folder that --dir names. The caller closes it.
func openFolder(c *cli.Context) (*folder.Folder, error) { return newSession(c).Open(c.Context) }

// createFolder is openFolder for any folder, which need not exist yet.
func createFolder(c *cli.Context, dir string) (*folder.Folder, error) {
	return newSession(c).Create(c.Context, dir)
}

// loadConfig loads the folder's config and prints its warnings.
func loadConfig(c *cli.Context, f *folder.Folder) (*config.Cluster, error) {
	return newSession(c).LoadConfig(f)
}
