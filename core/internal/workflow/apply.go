package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"kube-aws/core/internal/folder"
	"kube-aws/credentials"
	"kube-aws/stack"
	"kube-aws/stack/deploy"
)

// Apply is Up if there is no stack, and else UpdateStack. A stack also seems to
// be missing when clusterName or region was edited, and then Apply creates none.
func (s *Session) Apply(ctx context.Context, options DeployOptions) (DeployResult, error) {
	result, err := s.UpdateStack(ctx, options)
	if !errors.Is(err, deploy.ErrNoStack) {
		return result, err
	}
	if err := s.refuseSecondCluster(ctx); err != nil {
		return DeployResult{}, Explain(err)
	}
	return s.Up(ctx, options)
}

// ownerFile names the cluster that the credentials were made for, or last deployed to. It travels with the keys.
const ownerFile = credentials.Dir + "/cluster.json"

// identity is what tells one cluster from another in an account.
type identity struct {
	ClusterName string `json:"clusterName"`
	Region      string `json:"region"`
}

func (i identity) String() string { return i.ClusterName + " in " + i.Region }

func (i identity) asOwner() folder.File {
	content, _ := json.Marshal(i) // two strings can always be encoded
	return folder.File{Name: ownerFile, Content: append(content, '\n'), Mode: 0o600}
}

// recordOwner is for credentials that have been deployed. A folder that cannot be written goes without.
func (r *Remote) recordOwner(ctx context.Context) {
	if f, err := r.Open(ctx); err == nil {
		defer f.Close()
		_, _ = f.Write(identity{r.Metadata().ClusterName, r.Metadata().Region}.asOwner())
	}
}

// refuseSecondCluster fails if a cluster that this folder was about earlier still runs with its credentials.
func (s *Session) refuseSecondCluster(ctx context.Context) error {
	f, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer f.Close()
	_, meta, err := readIdentified(f)
	if err != nil {
		return err
	}
	bundle, err := LoadCertificates(f)
	if err != nil {
		return err
	}
	now := identity{meta.ClusterName, meta.Region}
	earlier := earlierIdentities(f, now.Region)
	f.Close()
	for _, other := range earlier {
		if other == now {
			continue
		}
		switch shared, err := s.runsWith(ctx, other, bundle); {
		case err != nil:
			return fmt.Errorf("this folder was about %s, and apply could not check whether that cluster still uses credentials/: %w\nNothing was changed. If it does not, `kube-aws up` creates %s", other, err, now)
		case shared:
			return refused(fmt.Sprintf("There is no cluster %s, and credentials/ belongs to the running cluster %s, so nothing was changed.\n"+
				"A cluster cannot be renamed or moved. To update it, put back its clusterName and region, and run `kube-aws render stack`.\n"+
				"To create a second cluster, copy cluster.yaml and overrides/ to a new folder, and run `kube-aws render` there.", now, other))
		}
	}
	return nil
}

// earlierIdentities also reads the kubeconfig, which is all that a folder without an ownerFile has.
// There, a cluster's region shows only in the address of its load balancer.
func earlierIdentities(f *folder.Folder, region string) []identity {
	var found []identity
	var owner identity
	if data, _ := f.ReadFile(ownerFile); json.Unmarshal(data, &owner) == nil && owner.ClusterName != "" && owner.Region != "" {
		found = append(found, owner)
	}
	var kubeconfig struct {
		Clusters []struct {
			Name    string
			Cluster struct{ Server string }
		}
	}
	data, _ := f.ReadFile(credentials.KubeconfigFile)
	_ = yaml.Unmarshal(data, &kubeconfig) // one that cannot be read names no cluster
	ours, balancer := regexp.MustCompile(`^kube-aws-(.+)-cluster$`), regexp.MustCompile(`\.elb\.([a-z0-9-]+)\.amazonaws\.`)
	for _, entry := range kubeconfig.Clusters {
		name := ours.FindStringSubmatch(entry.Name)
		if name == nil {
			continue
		}
		next := identity{name[1], region}
		if address := balancer.FindStringSubmatch(entry.Cluster.Server); address != nil {
			next.Region = address[1]
		}
		if !slices.Contains(found, next) {
			found = append(found, next)
		}
	}
	return found
}

// runsWith reports whether a cluster exists and has any of the bundle's certificates but the root, which an organisation shares.
func (s *Session) runsWith(ctx context.Context, cluster identity, bundle *credentials.Bundle) (bool, error) {
	naming := fmt.Appendf(nil, "Metadata: {KubeAws: {ClusterName: %q, Region: %q}}", cluster.ClusterName, cluster.Region)
	r, err := s.connect(ctx, stack.Rendered{stack.TemplateFile: naming})
	if err != nil {
		return false, err
	}
	running, err := r.Stack(ctx)
	if errors.Is(err, deploy.ErrNoStack) || errors.Is(err, deploy.ErrForeignStack) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	deployed, err := r.DeployedCredentials(ctx, running)
	if err != nil {
		return false, err
	}
	if len(deployed) == 0 {
		return false, errors.New("its bucket has no summary of its credentials")
	}
	local := bundle.Certificates()
	return slices.ContainsFunc(deployed.Certificates(), func(theirs credentials.Certificate) bool {
		return theirs.File != "ca.pem" && slices.ContainsFunc(local, func(ours credentials.Certificate) bool { return ours.SHA256 == theirs.SHA256 })
	}), nil
}
