package standin

import "kube-aws/e2e/internal/standin/cloud"

type (
	// SecurityGroup is a view of a security group.
	SecurityGroup = cloud.SecurityGroup
	// SecurityRule is one of its rules.
	SecurityRule = cloud.SecurityRule
)

// SecurityGroups lists the groups, for whoever routes the instances' packets.
func (s *Server) SecurityGroups() []SecurityGroup {
	defer s.world.Lock()()
	return s.cloud.SecurityGroups()
}
