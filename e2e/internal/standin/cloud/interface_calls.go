package cloud

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"strconv"

	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

const interfaceNotFound = "InvalidNetworkInterfaceID.NotFound"

// interfaceCalls are those that Amazon's pod network makes to change interfaces.
func (c *Cloud) interfaceCalls() map[string]wire.Handler {
	return map[string]wire.Handler{
		"CreateNetworkInterface":          c.createInterface,
		"DetachNetworkInterface":          c.detachInterface,
		"CreateTags":                      c.tagInterfaces,
		"AttachNetworkInterface":          c.onInterface(c.attachInterface),
		"DeleteNetworkInterface":          c.onInterface(c.deleteInterface),
		"ModifyNetworkInterfaceAttribute": c.onInterface(c.modifyInterface),
		"AssignPrivateIpAddresses":        c.onInterface(c.assignAddresses),
		"UnassignPrivateIpAddresses":      c.onInterface(unassignAddresses),
	}
}

// onInterface finds the interface that a call names, and afterwards has its machine follow the change.
func (c *Cloud) onInterface(change func(*wire.Request, *Resource) (wire.Doc, error)) wire.Handler {
	return func(r *wire.Request) (wire.Doc, error) {
		eni, err := c.named(r, "NetworkInterfaceId", interfaceNotFound)
		if err != nil {
			return nil, err
		}
		doc, err := change(r, eni)
		if err != nil {
			return nil, err
		}
		return doc, c.rewire(eni.holder)
	}
}

func (c *Cloud) rewire(instanceID string) error {
	rewirer, ok := c.launcher.(Rewirer)
	if !ok || instanceID == "" {
		return nil
	}
	return c.world.Outside(func(ctx context.Context) error { return rewirer.Rewire(ctx, instanceID) })
}

func number(r *wire.Request, parameter string) int {
	value, _ := strconv.Atoi(r.Get(parameter))
	return value
}

func (c *Cloud) createInterface(r *wire.Request) (wire.Doc, error) {
	groups, err := c.requestedGroups(r)
	if err != nil {
		return nil, err
	}
	if err := mayTagAtCreation(r, "network-interface"); err != nil {
		return nil, err
	}
	eni := &Resource{Type: interfaceType, Region: r.Region, StackTags: requestedTags(r), Properties: template.Tree{
		"SubnetId": r.Get("SubnetId"), "PrivateIpAddress": r.Get("PrivateIpAddress"),
		"Description": r.Get("Description"), "GroupSet": groups,
	}}
	if err := c.Create(eni); err != nil {
		return nil, err
	}
	if _, err := c.assignAddresses(r, eni); err != nil {
		c.Remove(eni.ID)
		return nil, err
	}
	_, doc := c.describeInterface(eni)
	return wire.Doc{"networkInterface": doc}, nil
}

func (c *Cloud) requestedGroups(r *wire.Request) ([]any, error) {
	ids := r.List("SecurityGroupId")
	for _, id := range ids {
		if c.resources[id] == nil {
			return nil, wire.Errorf("InvalidGroup.NotFound", "The security group '%s' does not exist", id)
		}
	}
	return listOf(ids), nil
}

func (c *Cloud) attachInterface(r *wire.Request, eni *Resource) (wire.Doc, error) {
	i, index := c.instance(r.Get("InstanceId")), number(r, "DeviceIndex")
	if i == nil || i.State != running {
		return nil, wire.Errorf("IncorrectState", "Instance '%s' is not 'running'.", r.Get("InstanceId"))
	}
	attached, view := c.attachedTo(i.ID), c.interfaceView(eni)
	switch {
	case eni.holder != "":
		return nil, wire.Errorf("InvalidNetworkInterface.InUse", "Interface: [%s] in use.", eni.ID)
	case view.Zone != i.Zone || view.VPCID != i.VPCID:
		return nil, wire.Errorf("InvalidParameterCombination",
			"The interface %s and the instance %s are not in the same zone and VPC", eni.ID, i.ID)
	case len(attached) >= limitsOf(i.InstanceType).interfaces:
		return nil, wire.Errorf("AttachmentLimitExceeded",
			"Interface count %d exceeds the limit for %s", len(attached)+1, i.InstanceType)
	case slices.ContainsFunc(attached, func(other *Resource) bool { return other.card.deviceIndex == index }):
		return nil, wire.Errorf("InvalidParameterValue",
			"Instance '%s' already has an interface attached at device index '%d'.", i.ID, index)
	}
	if err := checkRanges(i.InstanceType, eni.card.ranges); err != nil {
		return nil, err
	}
	eni.holder, eni.card.deviceIndex, eni.card.deleteOnTermination = i.ID, index, false
	return wire.Doc{"attachmentId": attachmentID(eni), "networkCardIndex": 0}, nil
}

// withAttachment returns the interface that has an attachment, or nil.
func (c *Cloud) withAttachment(id string) *Resource {
	for _, r := range c.resources {
		if r.Type == interfaceType && r.holder != "" && attachmentID(r) == id {
			return r
		}
	}
	return nil
}

func attachmentNotFound(id string) error {
	return wire.Errorf("InvalidAttachmentID.NotFound", "The attachment '%s' does not exist", id)
}

func (c *Cloud) detachInterface(r *wire.Request) (wire.Doc, error) {
	eni := c.withAttachment(r.Get("AttachmentId"))
	switch {
	case eni == nil:
		return nil, attachmentNotFound(r.Get("AttachmentId"))
	case eni.card.deviceIndex == 0:
		return nil, wire.Errorf("OperationNotPermitted", "The network interface at device index 0 cannot be detached.")
	}
	instanceID := eni.holder
	eni.holder, eni.card.deviceIndex = "", 0
	return wire.Doc{"return": true}, c.rewire(instanceID)
}

func (c *Cloud) deleteInterface(_ *wire.Request, eni *Resource) (wire.Doc, error) {
	if eni.holder != "" {
		return nil, wire.Errorf("InvalidNetworkInterface.InUse", "Interface: [%s] in use.", eni.ID)
	}
	c.Remove(eni.ID)
	return wire.Doc{"return": true}, nil
}

func (c *Cloud) modifyInterface(r *wire.Request, eni *Resource) (wire.Doc, error) {
	if id := r.Get("Attachment.AttachmentId"); id != "" {
		if c.withAttachment(id) != eni {
			return nil, attachmentNotFound(id)
		}
		eni.card.deleteOnTermination = r.Get("Attachment.DeleteOnTermination") == "true"
	}
	groups, err := c.requestedGroups(r)
	if groups != nil {
		eni.Properties = eni.Properties.With(template.Tree{"GroupSet": groups})
	}
	return wire.Doc{"return": true}, err
}

func (c *Cloud) assignAddresses(r *wire.Request, eni *Resource) (wire.Doc, error) {
	count, bits := number(r, "SecondaryPrivateIpAddressCount"), singleAddress
	if prefixes := number(r, "Ipv4PrefixCount"); prefixes > 0 {
		count, bits = prefixes, wholePrefix
	}
	space, err := c.addressSpace(eni.Properties.Text("SubnetId"))
	if err != nil {
		return nil, err
	}
	added, err := space.allocate(count, bits)
	ranges := slices.Concat(eni.card.ranges, added)
	if err == nil && eni.holder != "" {
		err = checkRanges(c.instance(eni.holder).InstanceType, ranges)
	}
	if err != nil {
		return nil, err
	}
	eni.card.ranges = ranges
	addresses, prefixes := split(added)
	return wire.Doc{
		"networkInterfaceId": eni.ID, "assignedIpv4PrefixSet": prefixSet(prefixes),
		"assignedPrivateIpAddressesSet": wire.Docs(addresses, func(address netip.Addr) wire.Doc {
			return wire.Doc{"privateIpAddress": address}
		}),
	}, nil
}

func unassignAddresses(r *wire.Request, eni *Resource) (wire.Doc, error) {
	unwanted := r.List("Ipv4Prefix")
	for _, address := range r.List("PrivateIpAddress") {
		unwanted = append(unwanted, address+"/32")
	}
	kept := slices.DeleteFunc(slices.Clone(eni.card.ranges), func(block netip.Prefix) bool {
		return block != eni.card.ranges[0] && slices.Contains(unwanted, block.String())
	})
	if len(kept)+len(unwanted) != len(eni.card.ranges) {
		return nil, wire.Errorf("InvalidParameterValue",
			"Some of the specified addresses are not assigned to interface %s", eni.ID)
	}
	eni.card.ranges = kept
	return wire.Doc{"return": true}, nil
}

// tagInterfaces is CreateTags, which nothing calls for another kind of resource.
func (c *Cloud) tagInterfaces(r *wire.Request) (wire.Doc, error) {
	for _, id := range r.List("ResourceId") {
		eni := c.resources[id]
		if eni == nil || eni.Type != interfaceType {
			return nil, wire.Errorf(interfaceNotFound, "The networkInterface ID '%s' does not exist", id)
		}
		eni.StackTags = eni.Tags()
		maps.Copy(eni.StackTags, requestedTags(r))
	}
	return wire.Doc{"return": true}, nil
}
