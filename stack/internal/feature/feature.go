// Package feature says what each setting adds to a cluster, with a file for each feature. The packages node, template
// and addons loop over the list that All returns, and know no feature by name.
//
// The guard does not use this package. It reads the rendered output, where it also sees patches and overrides.
package feature

import (
	"errors"

	"github.com/awslabs/goformation/v7/cloudformation/iam"
	"github.com/awslabs/goformation/v7/cloudformation/tags"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/group"
	"kube-aws/stack/internal/policy"
)

// All returns a cluster's features. One that is switched off is the zero Feature.
//
// This is also the order of the roles' statements, so add a feature at the end and do not move the others.
func All(c *config.Cluster) List {
	return List{
		boot(c),
		issuer(c),
		podRoles(c),
		assetDownloads(c),
		assetKey(c),
		etcdState(c),
		nodeChecks(),
		addonDelivery(c),
		workerIdentity(c),
		healing(c),
		pacer(c),
		cloudController(c),
		ebsCSIDriver(c),
		clusterAutoscaler(c),
		ecr(c),
		ecrPauseImage(c),
		drain(c),
		basicAddons(),
		podNetwork(c),
		networkPolicy(c),
		metricsServer(c),
		proxy(c),
		registries(c),
		disks(c),
		auditLog(c),
		auditPolicy(c),
		login(c),
		alertMeasures(c),
		monitoring(c),
		alerts(c),
		alertsPastProxy(c),
		amazonVPC(c),
	}
}

// Feature is all that one setting adds to a cluster. Every field is optional.
type Feature struct {
	// Node returns what a group's nodes get. Use onRoles unless that depends on more than the group's role.
	Node func(Target) (Node, error)
	// Manifests are add-ons that the controllers apply.
	Manifests []Manifest
	// Statements go into the roles' policies. Each service that they name needs a VPC endpoint; see calledServices
	// in core/config.
	Statements Statements
	// OwnPolicy names a managed policy for the controllers' Statements, which then take none of the little room that
	// their role has left. An update that switches the feature off would edit the role first, but deletes such a
	// policy last.
	OwnPolicy string
	// SparePolicy becomes the OwnPolicy if the controllers' role would otherwise be too large.
	SparePolicy string

	// Ports are opened to the controllers and the workers, and so to their pods.
	Ports []Ports
	// Resources adds to the template, after the nodes' roles.
	Resources func(Template)
	// BeforeControllers lists the logical ids that must exist before a controller boots.
	BeforeControllers []string
	// GroupTags returns tags for the Auto Scaling group alone. Changing them replaces no node.
	GroupTags func(group.Group) []tags.Tag
	// UserData is JSON text for the "ignition" object of every group's user data. It ends in a comma.
	UserData string
	// Describe records in the template's Metadata what the guard and the deployer must know.
	Describe func(*stack.Metadata)

	// Warnings are shown after a render, and Err stops one.
	Warnings []string
	Err      error
}

// Statements maps a role to statements of its policy.
type Statements map[stack.Role][]policy.Statement

// Ports is a range of TCP ports on the nodes of a role.
type Ports struct {
	// Name is part of the rules' logical ids.
	Name        string
	Role        stack.Role
	First, Last int
}

// Manifest is a template of builtin/files/addons.
type Manifest struct {
	// Name is the template's name without .tmpl.
	Name string
	// Settings are the keys of cluster.yaml that the template reads. Leave out images and httpProxy, which the package
	// addons records by itself.
	Settings []string
}

// Template is the part of the template's builder that a feature may use.
type Template interface {
	// Add adds a resource, with a comment above it.
	Add(id, comment string, resource Resource)
	// AddWait adds a wait condition that the controllers answer, and a gate on which other resources can depend.
	AddWait(id, gate, comment string)
	Output(id, description, value string)
	// NewRole returns a role with the user's policies and permissions boundary, and no trust policy.
	NewRole(config.Role) *iam.Role
}

// Resource is any goformation resource.
type Resource interface {
	AWSCloudFormationType() string
}

// List is a cluster's features, in order.
type List []Feature

// Statements returns a role's whole policy.
func (l List) Statements(role stack.Role) []policy.Statement {
	var statements []policy.Statement
	for _, f := range l {
		statements = append(statements, f.Statements[role]...)
	}
	return statements
}

// Warnings returns the warnings of all features.
func (l List) Warnings() []string {
	var warnings []string
	for _, f := range l {
		warnings = append(warnings, f.Warnings...)
	}
	return warnings
}

// Err returns the errors of all features.
func (l List) Err() error {
	var errs []error
	for _, f := range l {
		errs = append(errs, f.Err)
	}
	return errors.Join(errs...)
}
