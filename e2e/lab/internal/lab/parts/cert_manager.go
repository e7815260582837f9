package parts

import (
	"context"
	"path/filepath"
)

// CertManager is cert-manager's program, or the folder crds with its definitions.
func (c Cache) CertManager(name string) string { return c.Path("cert-manager", name) }

// HelmDir is the folder that holds the program helm.
func (c Cache) HelmDir() string { return c.Path("helm", "bin") }

// InstallCertManager adds cert-manager, and Helm to expand its chart.
func (c Cache) InstallCertManager(ctx context.Context, repository string) error {
	return c.locked(ctx, func() error {
		if err := c.installFromConda(ctx, "helm", "kubernetes-helm"); err != nil {
			return err
		}
		return c.buildModule(ctx, filepath.Join(repository, "e2e", "tools"), module{
			dir: "cert-manager", into: "cert-manager", finish: addCertManagersCRDs,
			programs: []program{{"cert-manager", "./certmanager"}},
		})
	})
}

func addCertManagersCRDs(ctx context.Context, module, dir string) error {
	return inSource(ctx, "github.com/cert-manager/cert-manager", module, filepath.Join(dir, "crds"),
		`cp --no-preserve=mode deploy/crds/*.yaml "$0"`)
}
