package cloud

import (
	"context"

	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

// A Detacher is a Launcher whose machines can lose a disk while they run.
type Detacher interface {
	DetachVolume(ctx context.Context, instance Instance, volume Volume) error
}

// unlessDryRun answers a dry run as EC2 does once the caller's rights are checked.
func unlessDryRun(handle wire.Handler) wire.Handler {
	return func(r *wire.Request) (wire.Doc, error) {
		if r.Get("DryRun") == "true" {
			return nil, wire.Errorf("DryRunOperation", "Request would have succeeded, but DryRun flag is set.")
		}
		return handle(r)
	}
}

func (c *Cloud) createVolume(r *wire.Request) (wire.Doc, error) {
	volume := &Resource{Type: volumeType, Region: r.Region, StackTags: requestedTags(r), Properties: template.Tree{
		"AvailabilityZone": r.Get("AvailabilityZone"), "Size": r.Get("Size"), "VolumeType": r.Get("VolumeType"),
	}}
	if err := mayTagAtCreation(r, "volume"); err != nil {
		return nil, err
	}
	if err := c.Create(volume); err != nil {
		return nil, err
	}
	_, doc := describeVolume(volume)
	return doc, nil
}

func (c *Cloud) detachVolume(r *wire.Request) (wire.Doc, error) {
	volume, err := c.named(r, "VolumeId", "InvalidVolume.NotFound")
	switch {
	case err != nil:
		return nil, err
	case volume.holder == "":
		return nil, wire.Errorf("IncorrectState", "Volume '%s' is in the 'available' state.", volume.ID)
	case volume.holder != r.Get("InstanceId"):
		return nil, wire.Errorf("InvalidAttachment.NotFound",
			"The volume %s is not attached to instance %s", volume.ID, r.Get("InstanceId"))
	}
	machine, disk := c.instance(volume.holder).Instance, volume.volume()
	if detacher, ok := c.launcher.(Detacher); ok && machine.State == running {
		detach := func(ctx context.Context) error { return detacher.DetachVolume(ctx, machine, disk) }
		if err := c.world.Outside(detach); err != nil {
			return nil, wire.Errorf("IncorrectState", "%v", err)
		}
	}
	volume.holder, volume.device = "", ""
	return wire.Doc{"volumeId": disk.ID, "instanceId": machine.ID, "device": disk.Device, "status": "detaching"}, nil
}

// blockDevices describes the volumes that an instance has.
func (c *Cloud) blockDevices(instanceID string) (docs []wire.Doc) {
	for _, volume := range c.All(volumeType, "") {
		if volume.holder == instanceID {
			docs = append(docs, wire.Doc{
				"deviceName": volume.device,
				"ebs":        wire.Doc{"volumeId": volume.ID, "status": "attached"},
			})
		}
	}
	return docs
}
