package standin

import (
	"slices"

	"kube-aws/e2e/internal/standin/cloud"
)

// Instances lists the instances that are not terminated, oldest first.
func (s *Server) Instances() []Instance {
	defer s.world.Lock()()
	return s.cloud.Instances()
}

// Instance finds an instance, even a terminated one.
func (s *Server) Instance(id string) (Instance, bool) {
	defer s.world.Lock()()
	return s.cloud.Instance(id)
}

// SetTags replaces an instance's tags. EC2 drops those of a terminated one after a while.
func (s *Server) SetTags(id string, tags map[string]string) {
	defer s.world.Lock()()
	s.cloud.SetTags(id, tags)
}

// Volumes lists the EBS volumes.
func (s *Server) Volumes() []Volume {
	defer s.world.Lock()()
	return s.cloud.Volumes()
}

// Interfaces lists the network interfaces, oldest first.
func (s *Server) Interfaces() []Interface {
	defer s.world.Lock()()
	return s.cloud.Interfaces()
}

// InterfacesOf lists an instance's network interfaces, the primary one first.
func (s *Server) InterfacesOf(instanceID string) []Interface {
	defer s.world.Lock()()
	return s.cloud.InterfacesOf(instanceID)
}

// Records lists the DNS records of all zones.
func (s *Server) Records() []Record {
	defer s.world.Lock()()
	return s.cloud.Records()
}

// LoadBalancers lists the network load balancers.
func (s *Server) LoadBalancers() []LoadBalancer {
	defer s.world.Lock()()
	return s.cloud.LoadBalancers()
}

// IDs lists the resources of a type, oldest first.
func (s *Server) IDs(resourceType string) []string {
	defer s.world.Lock()()
	var ids []string
	for _, resource := range s.cloud.All(resourceType, "") {
		ids = append(ids, resource.ID)
	}
	return ids
}

// StackStatus returns a stack's status, or "" if there is no such stack.
func (s *Server) StackStatus(stack string) string {
	defer s.world.Lock()()
	return s.stacks.Status(stack)
}

// Protected reports whether a stack has termination protection.
func (s *Server) Protected(stack string) bool {
	defer s.world.Lock()()
	return s.stacks.Protected(stack)
}

// Rolled lists the logical ids of the groups that a stack's last update rolled, in order.
func (s *Server) Rolled(stack string) []string {
	defer s.world.Lock()()
	return s.stacks.Rolled(stack)
}

// EverRolled is Rolled for all of a stack's updates, and so for each stage of one.
func (s *Server) EverRolled(stack string) []string {
	defer s.world.Lock()()
	return s.stacks.EverRolled(stack)
}

// PhysicalID returns a resource's id, or "" if the stack has no such resource.
func (s *Server) PhysicalID(stack, logicalID string) string {
	defer s.world.Lock()()
	return s.stacks.PhysicalID(stack, logicalID)
}

// Buckets lists the buckets' names.
func (s *Server) Buckets() []string {
	defer s.world.Lock()()
	return s.buckets.Buckets()
}

// Keys lists the objects under a prefix.
func (s *Server) Keys(bucket, prefix string) []string {
	defer s.world.Lock()()
	return s.buckets.Keys(bucket, prefix)
}

// Object returns the newest version of an object.
func (s *Server) Object(bucket, key string) (Object, bool) {
	defer s.world.Lock()()
	return s.buckets.Get(bucket, key)
}

// Versions lists all that is stored under a prefix, deleted and overwritten objects included.
func (s *Server) Versions(bucket, prefix string) []Version {
	defer s.world.Lock()()
	return s.buckets.Versions(bucket, prefix)
}

// Calls lists the requests since New or ResetCalls.
func (s *Server) Calls() []Call {
	defer s.world.Lock()()
	return slices.Clone(s.calls)
}

// ResetCalls empties the call log.
func (s *Server) ResetCalls() {
	defer s.world.Lock()()
	s.calls = nil
}

// OnCall runs a function before each request takes effect. The function may use the Server.
func (s *Server) OnCall(observe func(Call)) {
	defer s.world.Lock()()
	s.onCall = observe
}

// UserData lists the newest user data of each launch template, decoded.
func (s *Server) UserData() [][]byte {
	defer s.world.Lock()()
	return s.cloud.UserData()
}

// Launches counts the instances that the groups with that logical id have ever started.
func (s *Server) Launches(group string) (count int) {
	defer s.world.Lock()()
	for _, resource := range s.cloud.All(cloud.GroupType, "") {
		if resource.LogicalID == group {
			count += len(s.cloud.Group(resource.ID).Launched())
		}
	}
	return count
}
