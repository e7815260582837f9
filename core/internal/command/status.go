package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"

	"kube-aws/core/internal/report"
	"kube-aws/credentials"
	"kube-aws/stack/deploy"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show what is deployed: the stack, groups, versions, certificates and the last snapshot",
		Description: `It also writes the API's address into the kubeconfig. CURRENT counts the instances that run their
group's present launch template.

Example:
  kube-aws status
  kube-aws status --drift --output json`,
		Flags: append([]cli.Flag{
			dirFlag(), outputFlag("text", "json"),
			switchFlag("drift", "also run CloudFormation's drift detection, and exit 2 if it finds any"),
		}, awsFlags()...),
		Action: withStack(showStatus),
	}
}

// status is the JSON form, which is a documented interface.
type status struct {
	FormatVersion     int                       `json:"formatVersion"`
	Cluster           string                    `json:"cluster"`
	Region            string                    `json:"region"`
	Status            string                    `json:"status"`
	Endpoint          string                    `json:"endpoint"`
	KubernetesVersion string                    `json:"kubernetesVersion"`
	EtcdVersion       string                    `json:"etcdVersion"`
	Groups            []groupStatus             `json:"groups"`
	Certificates      []credentials.Certificate `json:"certificates"`
	LastSnapshot      *deploy.Snapshot          `json:"lastSnapshot"`   // null if there is none
	NextSteps         []string                  `json:"nextSteps"`      // what to run for a rotation or a stuck stack
	Drift             []deploy.Drift            `json:"drift,omitzero"` // only with --drift
}

type groupStatus struct {
	Name              string `json:"name"`
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	Min               int    `json:"min"`
	Max               int    `json:"max"`
	Desired           int    `json:"desired"`
	InService         int    `json:"inService"`
	Current           int    `json:"current"` // instances on the present launch template
}

func showStatus(r *remote, s *deploy.Stack) error {
	c := r.cli
	meta, err := r.Running(c.Context, s)
	if err != nil {
		return err
	}
	now := status{
		FormatVersion: 1, Cluster: meta.ClusterName, Region: meta.Region, Status: s.Status, Endpoint: s.Endpoint,
		KubernetesVersion: meta.KubernetesVersion, EtcdVersion: meta.EtcdVersion,
		Groups: []groupStatus{}, Certificates: []credentials.Certificate{}, NextSteps: []string{},
	}
	groups, err := r.Groups(c.Context, s)
	if err != nil {
		return err
	}
	kubelets := map[string]string{}
	for _, g := range meta.Groups {
		kubelets[g.Name] = g.KubernetesVersion
	}
	for _, g := range groups {
		now.Groups = append(now.Groups, groupStatus{g.Name, kubelets[g.Name], g.Min, g.Max, g.Desired, g.InService, g.Current})
	}
	deployed, err := r.DeployedCredentials(c.Context, s)
	if err != nil {
		return err
	}
	r.WarnOfDeployed(c.Context, deployed, meta.APINames)
	r.WarnOfEndOfLife(meta)
	r.CheckImages(c.Context, s)
	now.Certificates, now.NextSteps = append(now.Certificates, deployed.Certificates()...), append(now.NextSteps, deployed.NextSteps()...)
	if s.Stuck() {
		now.NextSteps = append(now.NextSteps, "The stack is stuck; run `kube-aws recover` to see why and to repair it.")
	}
	snapshots, err := r.Snapshots(c.Context, s)
	if err != nil {
		return err
	}
	if len(snapshots) > 0 {
		now.LastSnapshot = &snapshots[len(snapshots)-1]
	}
	if c.Bool("drift") {
		drift, err := r.DetectDrift(c.Context, s)
		if err != nil {
			return err
		}
		now.Drift = append([]deploy.Drift{}, drift...)
	}
	r.PointKubeconfig(c.Context, s)
	if c.String("output") == "json" {
		err = report.JSON(c.App.Writer, now)
	} else {
		err = now.print(c)
	}
	if err == nil && len(now.Drift) > 0 {
		return differences("")
	}
	return err
}

func (s status) print(c *cli.Context) error {
	expiry, snapshot := "unknown", "none"
	if len(s.Certificates) > 0 {
		first := slices.MinFunc(s.Certificates, func(a, b credentials.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
		expiry = fmt.Sprintf("%s (%s, the first of %d)", first.NotAfter.Format(time.DateOnly), first.File, len(s.Certificates))
	}
	if last := s.LastSnapshot; last != nil {
		snapshot = fmt.Sprintf("%s, %s ago", last.Name, time.Since(last.Taken).Round(time.Second))
	}
	rows := [][]any{
		{"Cluster:", s.Cluster + " in " + s.Region}, {"Stack:", s.Status}, {"Endpoint:", s.Endpoint},
		{"Kubernetes:", s.KubernetesVersion}, {"etcd:", s.EtcdVersion}, {"Certificates expire:", expiry}, {"Last snapshot:", snapshot},
		{}, {"GROUP", "DESIRED", "IN SERVICE", "CURRENT", "MIN", "MAX", "KUBERNETES"},
	}
	for _, g := range s.Groups {
		rows = append(rows, []any{g.Name, g.Desired, g.InService, g.Current, g.Min, g.Max, cmp.Or(g.KubernetesVersion, "-")})
	}
	if len(s.Drift) > 0 {
		rows = append(rows, nil, []any{"DRIFTED", "STATUS", "PROPERTY", "EXPECTED", "ACTUAL"})
	} else if s.Drift != nil {
		rows = append(rows, nil, []any{"No resource has drifted."})
	}
	for _, d := range s.Drift {
		rows = append(rows, []any{d.Resource, d.Status, d.Property, d.Expected, d.Actual})
	}
	for _, step := range s.NextSteps {
		rows = append(rows, nil, []any{step})
	}
	return printRows(c, rows)
}

// printRows aligns columns, anew after each empty row.
func printRows(c *cli.Context, rows [][]any) error {
	table := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = report.Printable(fmt.Sprint(cell))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
