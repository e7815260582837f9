package stack

// WaitType is the type of a resource that waits for a controller's signal.
const WaitType = "AWS::CloudFormation::WaitCondition"

// How a template with alerts tells the controllers to send their measures, and waits for the first.
const (
	// AlertsTag is on the controllers' group while alerts are on. It holds Metadata.AlertsWait.
	AlertsTag = "kube-aws:alerts"
	// AlertsGateResource is the logical id of the only resource that refers to that wait. The alarms depend on it.
	AlertsGateResource = "AlertsGate"
)

// Waits lists the logical ids of the wait conditions that the controllers answer.
func (m *Metadata) Waits() []string {
	ids := m.Addons.Waits()
	if m.AlertsWait != "" {
		ids = append(ids, m.AlertsWait)
	}
	return ids
}
