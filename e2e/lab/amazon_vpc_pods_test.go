//go:build lab && linux

package lab_test

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab"
	"kube-aws/e2e/lab/internal/lab/machine"
)

// vpcPod answers on port 8080 with its caller's address.
type vpcPod struct {
	name    string
	address netip.Addr
	eni     standin.Interface
}

// runVPCPod fails unless EC2 has given the pod's address to one of its node's interfaces.
func runVPCPod(c *lab.Cluster, node lab.Node, name string) vpcPod {
	c.T.Helper()
	runPodOn(c, node, name)
	inPod(c, name, `mkdir /cgi-bin && printf '#!/bin/sh\necho; echo "$REMOTE_ADDR"' >/cgi-bin/caller &&
		chmod +x /cgi-bin/caller && httpd -p 0.0.0.0:8080 -h /`)
	address := netip.MustParseAddr(c.Run("kubectl get pod %s --output jsonpath={.status.podIP}", name))
	for _, eni := range c.AWS.InterfacesOf(node.ID) {
		if slices.ContainsFunc(eni.Ranges()[1:], func(block netip.Prefix) bool { return block.Contains(address) }) {
			return vpcPod{name, address, eni}
		}
	}
	c.T.Fatalf("no interface of %s has %s", node.ID, address)
	return vpcPod{}
}

// runOnEachInterface starts pods until each of those interfaces has one, since the agent chooses the interface.
func runOnEachInterface(c *lab.Cluster, node lab.Node, indexes ...int) (found []vpcPod) {
	c.T.Helper()
	for n := 0; len(indexes) > 0; n++ {
		pod := runVPCPod(c, node, fmt.Sprint("pod-", n, "-", node.ID))
		if i := slices.Index(indexes, pod.eni.DeviceIndex); i >= 0 {
			found, indexes = append(found, pod), slices.Delete(indexes, i, i+1)
		}
	}
	return found
}

// expectPodsToTalk tries every pair among pods on the controller, on one worker, and on two interfaces of the other.
func expectPodsToTalk(c *lab.Cluster, indexes ...int) []vpcPod {
	c.T.Helper()
	controller, workers := c.Nodes("controller")[0], c.Nodes("pool")
	if workers[0].Zone == workers[1].Zone {
		c.T.Fatal("the workers share a zone")
	}
	all := append(runOnEachInterface(c, workers[0], indexes...),
		runVPCPod(c, workers[1], "far"), runVPCPod(c, controller, "on-controller"))
	for _, from := range all {
		c.T.Logf("%s has %s, on interface %d in %s", from.name, from.address, from.eni.DeviceIndex, from.eni.Zone)
		for _, to := range all {
			caller := c.Run("kubectl exec %s -- timeout 10 wget -q -O - http://%s:8080/cgi-bin/caller",
				from.name, to.address)
			if caller != from.address.String() {
				c.T.Errorf("%s saw %s as %s, and not as %s", to.name, from.name, caller, from.address)
			}
		}
		eventuallyPrints(c, "app-", askAppFrom, from.name)
		expectReach(c, from)
	}
	c.Run("kubectl delete pods --selector name")
	return all
}

// expectReach checks what a pod can connect to. etcd and the metadata mock answer a controller itself.
func expectReach(c *lab.Cluster, pod vpcPod) {
	c.T.Helper()
	knock := func(address string) string {
		host, port, _ := strings.Cut(address, ":")
		return fmt.Sprintf("nc -w 3 %s %s -e true 2>/dev/null && echo open || echo closed", host, port)
	}
	etcd, controller := c.Nodes("etcd")[0].IP, c.Nodes("controller")[0]
	for _, address := range []string{etcd + ":2379", machine.MetadataAddress} {
		expectContains(c, c.On(controller, "busybox "+knock(address)), "open")
	}
	_, metadataPort, _ := strings.Cut(machine.MetadataAddress, ":")
	for address, want := range map[string]string{
		etcd + ":2379":          "closed",
		etcd + ":2380":          "closed",
		etcd + ":2381":          "open", // its metrics, for Prometheus
		lab.Registry:            "open", // outside the VPC
		machine.MetadataAddress: "closed",
		net.JoinHostPort(c.Node(pod.eni.InstanceID).IP, metadataPort): "closed",
	} {
		if got := inPod(c, pod.name, knock(address)); got != want {
			c.T.Errorf("from %s, %s is %s", pod.name, address, got)
		}
	}
}

// inPod runs a script in a pod, where it must succeed.
func inPod(c *lab.Cluster, name, script string) string {
	c.T.Helper()
	output, code := c.TryWords("kubectl", "exec", name, "--", "sh", "-c", script)
	if code != 0 {
		c.T.Fatalf("in %s: %s: exit code %d\n%s", name, script, code, output)
	}
	return output
}
