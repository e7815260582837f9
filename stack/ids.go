package stack

// Logical ids that code outside the template's builder looks up. They are frozen: to CloudFormation, a new id is a
// new resource.
const (
	VPCResource          = "Vpc"
	InternalZoneResource = "InternalZone"
	WorkerRoleResource   = "WorkerRole"
	// InterfacesPolicyResource holds the controllers' statements for the plugin amazon-vpc.
	InterfacesPolicyResource = "ControllerInterfacesPolicy"

	IssuerBucketResource = "IssuerBucket"
	IssuerPolicyResource = "IssuerBucketPolicy"
	// PodRolePrefix starts the id of each role that kubernetes.podRoles makes.
	PodRolePrefix = "PodRole"
)

// VPCOutput names the output with the id of the cluster's VPC, whether or not the stack made it.
const VPCOutput = "VpcId"

// NameOutput names the output with the physical name of the Auto Scaling group.
func (g Group) NameOutput() string { return g.Resource + "Name" }

// RolePolicyName names the inline policy that kube-aws gives each role of the nodes.
const RolePolicyName = "kube-aws"

// The lifecycle hooks that keep a terminating node.
const (
	// DrainHook is released by the node, once its volumes have detached.
	DrainHook = "drain"
	// HoldHook is released by the controllers, once the node's pods have moved and no load balancer uses it.
	HoldHook = "hold"
)
