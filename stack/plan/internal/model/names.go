package model

import (
	"crypto/x509"
	"fmt"
	"net"
	"slices"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
)

// liveNames are those by which somebody reaches the API: not all that its certificate is asked to have.
func (c *Cluster) liveNames() []string {
	addresses := []string{c.internalAPI(), cfn.Text(cfn.At(c.template.Outputs[stack.APIEndpointOutput], "Value"))}
	for _, endpoint := range c.Meta.Endpoints {
		addresses = append(addresses, "https://"+endpoint.DNSName)
	}
	for _, r := range c.apiRecords() {
		addresses = append(addresses, "https://"+r.name)
	}
	for _, g := range c.Groups {
		addresses = append(addresses, g.servers()...)
	}
	slices.Sort(addresses)
	var names []string
	for _, address := range slices.Compact(addresses) {
		// A balancer's own name is in no certificate; the kubeconfig then verifies another.
		if name, _ := endpointOf(address); name != "" && !strings.Contains(address, "${") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// apiRecords are the records that lead to an endpoint's balancer.
func (c *Cluster) apiRecords() []record {
	return slices.DeleteFunc(slices.Clone(c.net().records), func(r record) bool { return c.endpointOfBalancer(r.target) == "" })
}

func certifies(names []string, name string) bool {
	var certificate x509.Certificate
	for _, held := range names {
		if address := net.ParseIP(held); address != nil {
			certificate.IPAddresses = append(certificate.IPAddresses, address)
		} else {
			certificate.DNSNames = append(certificate.DNSNames, held)
		}
	}
	return certificate.VerifyHostname(name) == nil
}

// nameChanges judges how clients find the API, and who else can.
func nameChanges(before, after *Cluster, update Update) []Fault {
	return slices.Concat(certificateChanges(before, after, update), recordChanges(before, after), exposureChanges(before, after))
}

func certificateChanges(before, after *Cluster, update Update) []Fault {
	// Offline, the certificate is taken to have what the earlier template asked of it.
	old, now := update.OldCertificate, update.NewCertificate
	if old == nil {
		old = before.Meta.APINames
	}
	if now == nil {
		now = old
	}
	var found []Fault
	live := before.liveNames()
	for _, name := range after.liveNames() {
		fault := Fault{Rule: APIName, Who: "clients", Need: "verify the API as " + name, Setting: "customApiServerSettings.additionalDnsSans"}
		wasLive := slices.Contains(live, name)
		switch {
		case certifies(now, name) || wasLive && !certifies(old, name):
			continue
		case wasLive:
			fault.Cause = "that name is in use, and the new certificate lacks it"
			fault.Remedy = fmt.Sprintf("add %s to %s in cluster.yaml and run `kube-aws render credentials`; it can go once `kube-aws update stack` has taken the name out of use", name, fault.Setting)
		case update.OldCertificate == nil:
			fault.Cause = "the earlier render did not ask for that name in the API server's certificate"
			fault.Remedy = fmt.Sprintf("deploy a certificate with it first: run `kube-aws render credentials` and `kube-aws update credentials`, and then `kube-aws update stack`, which checks the deployed certificate. "+
				"To pass offline too, list %s in %s one commit earlier", name, fault.Setting)
		default:
			fault.Cause = "the deployed certificate lacks that name"
			fault.Remedy = "run `kube-aws render credentials` and `kube-aws update credentials` first, and then this update"
		}
		if !wasLive && !certifies(after.Meta.APINames, name) {
			fault.Remedy = fmt.Sprintf("add %s to %s in cluster.yaml, then run `kube-aws render credentials` and `kube-aws update credentials` before this update", name, fault.Setting)
		}
		found = append(found, fault)
	}
	return found
}

func recordChanges(before, after *Cluster) []Fault {
	var found []Fault
	for _, old := range before.apiRecords() {
		same := func(r record) bool { return r.name == old.name && r.zone == old.zone }
		switch {
		case slices.ContainsFunc(after.apiRecords(), same):
		case slices.ContainsFunc(after.net().records, same):
			found = append(found, Fault{
				Rule: APIName, Who: "clients", Need: "find the API as " + old.name, Resource: old.id,
				Cause: "its record would no longer point at an endpoint's load balancer", Remedy: UndoPatch,
			})
		default:
			found = append(found, Fault{Resource: old.id, Cause: fmt.Sprintf(
				"the record for %s goes from the hosted zone %s; a kubeconfig with that name stops working unless you point the name at the API yourself", old.name, old.zone)})
		}
	}
	old, now := before.template.Outputs[stack.APIEndpointOutput], after.template.Outputs[stack.APIEndpointOutput]
	if old != nil && cfn.At(now, "Value") == nil {
		found = append(found, Fault{Cause: "the output " + stack.APIEndpointOutput + " goes, and kube-aws takes the kubeconfig's server from it"})
	}
	return found
}

// exposureChanges keeps an endpoint that admits only some networks from opening to all, which one commented line can do.
func exposureChanges(before, after *Cluster) []Fault {
	var found []Fault
	wasOpen := slices.ContainsFunc(before.Meta.Endpoints, func(e stack.Endpoint) bool { return before.net().openToAll(e.LoadBalancer) })
	for _, endpoint := range after.Meta.Endpoints {
		id := endpoint.LoadBalancer
		if existed := before.properties(id, cfn.LoadBalancer) != nil; !after.net().openToAll(id) || before.net().openToAll(id) || !existed && wasOpen {
			continue
		}
		var sources []string
		for _, group := range idsOf(before.properties(id, cfn.LoadBalancer)["SecurityGroups"]) {
			for _, rule := range before.net().rules[group] {
				if !rule.Egress && rule.Peer != anywhere && strings.Contains(rule.Peer, "/") {
					sources = append(sources, rule.Peer)
				}
			}
		}
		fault := Fault{
			Rule: APIExposure, Resource: id, Setting: "apiEndpoints[" + endpoint.Name + "].loadBalancer.apiAccessAllowedSourceCIDRs",
			Cause: "the endpoint " + endpoint.Name + " would open the API to the whole internet (" + anywhere + ")",
		}
		fault.Remedy = "list the networks that may connect in " + fault.Setting
		if len(sources) > 0 {
			fault.Old = "[" + strings.Join(sources, ", ") + "]"
			fault.Remedy += " (it was " + fault.Old + ")"
		}
		fault.Remedy += "; left out or without an entry it means everybody, and [] means nobody"
		found = append(found, fault)
	}
	return found
}
