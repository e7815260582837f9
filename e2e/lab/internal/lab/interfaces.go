//go:build linux

package lab

import (
	"context"
	"errors"

	"kube-aws/e2e/lab/internal/lab/machine"
)

// Rewire gives a node the interfaces that the account lists for it, under their security groups.
func (f *fleet) Rewire(ctx context.Context, instanceID string) error {
	node := f.node(instanceID)
	if node.Machine == nil {
		return nil
	}
	return f.note(ctx, "rewire "+instanceID, f.wire(node))
}

func (f *fleet) wire(node Node) error {
	f.wiring.Lock()
	defer f.wiring.Unlock()
	var interfaces []machine.Interface
	for _, eni := range f.aws.InterfacesOf(node.ID) {
		interfaces = append(interfaces, machine.Interface{
			Index: eni.DeviceIndex, MAC: eni.MAC, Router: eni.Subnet.Addr().Next(), Ranges: eni.Ranges(),
		})
	}
	return errors.Join(f.firewall.apply(), node.SetInterfaces(interfaces))
}
