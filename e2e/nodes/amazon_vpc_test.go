//go:build linux

package nodes_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"kube-aws/core/shared/vpccni"
	"kube-aws/e2e/nodes/internal/rig"
)

const (
	amazonVPC     = "kubernetes: {networking: {plugin: amazon-vpc, podSubnets: [{name: default}]}}\n"
	maxPodsDropIn = "/etc/kubernetes/kubelet.conf.d/00-kube-aws-max-pods.conf"
)

func TestANodeWorksOutItsLimitOnPodsOnce(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{Controller: "instanceType: t3.micro", Pool: "instanceType: m4.large", More: amazonVPC})
	for group, want := range map[string]string{"controller": "maxPods: 22\n", "pool-general": "maxPods: 11\n"} {
		n := c.Node(group)
		n.Run("bin/set-max-pods", 0)
		n.Run("bin/set-max-pods", 0)
		contains(t, "the drop-in of "+group, n.Read(maxPodsDropIn), want)
		equal(t, "the calls to EC2", n.Calls("DescribeInstanceTypes"), 1)
	}
}

func TestTheUsersLimitOnPodsWins(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{
		Controller: "kubelet: {flags: {max-pods: '40'}}", Pool: "kubelet: {config: {maxPods: 40}}", More: amazonVPC,
	})
	for _, group := range []string{"controller", "pool-general"} {
		n := c.Node(group)
		n.Run("bin/set-max-pods", 0)
		equal(t, "the drop-in of "+group, n.Read(maxPodsDropIn), "")
		equal(t, "the kubelet's folder", n.Has("/etc/kubernetes/kubelet.conf.d"), true)
	}
}

// Each type has a second network card, which the agent does not use.
const instanceTypeReply = `{"DescribeInstanceTypesResponse": {"instanceTypeSet": [{%s,
  "vCpuInfo": {"defaultVCpus": "%d"},
  "networkInfo": {"maximumNetworkInterfaces": "99", "ipv4AddressesPerInterface": "%d", "defaultNetworkCardIndex": "0",
    "networkCards": [{"networkCardIndex": "1", "maximumNetworkInterfaces": "7"},
      {"networkCardIndex": "0", "maximumNetworkInterfaces": "%d"}]}}]}}`

func TestTheNodeAndTheChecksAgreeOnTheLimit(t *testing.T) {
	t.Parallel()
	for kind, limits := range map[string]vpccni.Limits{
		`"hypervisor": "nitro"`: {Interfaces: 2, AddressesPerInterface: 2, VCPUs: 2, Nitro: true},
		`"hypervisor": "xen"`:   {Interfaces: 8, AddressesPerInterface: 30, VCPUs: 16},
		`"bareMetal": "true"`:   {Interfaces: 4, AddressesPerInterface: 6, VCPUs: 32, Nitro: true},
	} {
		reply := fmt.Sprintf(instanceTypeReply, kind, limits.VCPUs, limits.AddressesPerInterface, limits.Interfaces)
		for _, s := range []vpccni.Settings{
			{}, {Prefixes: true}, {PodSubnets: true}, {Prefixes: true, PodSubnets: true},
		} {
			jq := exec.Command("jq", "--from-file", "../../builtin/files/nodes/amazon-vpc/opt/kube-aws/lib/max-pods.jq")
			jq.Stdin, jq.Env = strings.NewReader(reply), []string{
				"HOST_PODS=2", fmt.Sprint("PREFIX_DELEGATION=", s.Prefixes), fmt.Sprint("POD_SUBNETS=", s.PodSubnets),
			}
			output, err := jq.Output()
			check(t, err)
			equal(t, fmt.Sprintf("%s with %+v", kind, s), string(output), strconv.Itoa(s.MaxPods(limits, 2))+"\n")
		}
	}
}

func TestTheOSManagesOnlyThePrimaryInterface(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{Pool: "os: fedora-coreos, amiId: ami-0123456789abcdef0", More: amazonVPC})
	for _, system := range []struct{ group, file, before, unit string }{
		{"controller", "/etc/systemd/network/zz-default.network.d/50-kube-aws.conf", "MACAddress=", "systemd-networkd"},
		{"pool-general", "/etc/NetworkManager/conf.d/50-kube-aws.conf", "except:mac:", "NetworkManager"},
	} {
		n := c.Node(system.group)
		n.Fake("systemctl", rig.Prints(""))
		n.Run("bin/leave-interfaces", 0)
		n.Run("bin/leave-interfaces", 0)
		contains(t, system.file, n.Read(system.file), system.before+c.AWS.InterfacesOf(n.ID)[0].MAC+"\n")
		equal(t, "the reloads", len(n.Ran("systemctl reload "+system.unit)), 1)
	}
}

func TestAControllerShieldsEveryMemberOrStartsNoKubelet(t *testing.T) {
	t.Parallel()
	c := rig.New(t, rig.Options{Etcd: "count: 3", More: amazonVPC})
	n := c.Node("controller")
	addresses := map[string]string{"etcd-0.demo.internal": "10.0.0.10", "etcd-1.demo.internal": "10.0.0.11"}
	n.Fake("nft", rig.Prints(""))
	n.Fake("getent", func(command rig.Command) (string, error) {
		if address := addresses[command.After("ahostsv4")]; address != "" {
			return address + " STREAM\n" + address + " DGRAM\n", nil
		}
		return "", rig.ErrSilent
	})
	script := n.Start("bin/shield-etcd")
	c.Pass(5 * time.Second)
	script.Said("cannot resolve etcd-2.demo.internal")
	equal(t, "the calls of nft", len(n.Ran("nft")), 0)

	addresses["etcd-2.demo.internal"] = "10.0.0.12"
	script.Wait(0)
	contains(t, "the rules", n.Ran("nft")[0], "hook forward",
		"{ 10.0.0.10,10.0.0.11,10.0.0.12 } tcp dport 2379-2380 drop")
}

func TestTheControllersKeepEachZonesSubnetForPods(t *testing.T) {
	t.Parallel()
	const configs = "/apis/crd.k8s.amazonaws.com/v1alpha1/eniconfigs"
	c := rig.New(t, rig.Options{More: amazonVPC})
	subnets := map[string]string{}
	c.Kubernetes.Routes.HandleFunc("GET "+configs, func(http.ResponseWriter, *http.Request) {})
	c.Kubernetes.Routes.HandleFunc("PATCH "+configs+"/{zone}", func(_ http.ResponseWriter, r *http.Request) {
		var config struct{ Spec struct{ Subnet string } }
		if err := json.NewDecoder(r.Body).Decode(&config); err != nil {
			t.Error(err)
		}
		subnets[r.PathValue("zone")] = config.Spec.Subnet
	})
	c.Node("controller").Start("bin/publish-pod-subnets")
	want := map[string]string{"us-west-2a": c.AWS.IDs("AWS::EC2::Subnet")[0]}
	equal(t, "the subnets", subnets, want)

	clear(subnets) // as a restore might
	c.Pass(time.Minute)
	equal(t, "the subnets a minute later", subnets, want)
}

func TestANodeSaysWhyTheAgentHasNotStarted(t *testing.T) {
	t.Parallel()
	const (
		health = "health.d/45-amazon-vpc"
		logs   = "/var/log/pods/kube-system_aws-node-abcde_1/aws-node/"
		line   = `2026-01-01T00:00:00Z stdout F {"level":"error","msg":"%s"}` + "\n"
	)
	n := rig.New(t, rig.Options{More: amazonVPC}).Node("pool-general")
	n.Units["kube-aws-max-pods.service"] = rig.Unit{State: "activating"}
	n.Run(health, 1, "ec2:DescribeInstanceTypes")
	clear(n.Units)
	n.Run(health, 0)

	n.Write(logs+"9.log", fmt.Sprintf(line, "an earlier fault"))
	n.Write(logs+"10.log", fmt.Sprintf(line+line, "InsufficientCidrBlocks", "Initialization failure"))
	n.Run(health, 1, "waiting for the pod aws-node: InsufficientCidrBlocks")
	n.Write("/etc/cni/net.d/10-aws.conflist", "{}")
	n.Run(health, 0)
}
