//go:build linux

package lab

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"kube-aws/e2e/internal/standin"
	"kube-aws/e2e/lab/internal/lab/machine"
	"kube-aws/e2e/lab/internal/lab/parts"
)

// firewall enforces the account's security groups on the router, which every packet
// between two machines or load balancers crosses. The gateway's own address is exempt:
// it plays AWS's services, and stories watch nodes from it.
type firewall struct {
	aws       *standin.Server
	balancers *balancers

	mutex   sync.Mutex
	cutZone string
	// onlyPort, if set, is the one TCP port of the gateway's that instances may connect to.
	onlyPort string
	applied  string
}

// ruleset replaces the table in one step. Connections that are open stay so, as on AWS.
const ruleset = `table ip lab
delete table ip lab
table ip lab {
	chain cut {
		%[1]s
	}
	chain egress {
		ip daddr %[4]s return
		%[2]s
	}
	chain ingress {
		ip saddr %[4]s return
		%[3]s
	}
	chain groups {
		jump cut
		ct state established,related accept
		oif lo accept
		iif lo accept
		jump egress
		jump ingress
	}
	chain input { type filter hook input priority 0; jump groups; }
	chain forward { type filter hook forward priority 0; jump groups; }
	chain output { type filter hook output priority 0; jump groups; }
}
`

func (f *firewall) cutOff(zone string) error {
	f.mutex.Lock()
	f.cutZone = zone
	f.mutex.Unlock()
	return f.apply()
}

func (f *firewall) leaveOnly(port string) error {
	f.mutex.Lock()
	f.onlyPort = port
	f.mutex.Unlock()
	return f.apply()
}

func (f *firewall) cut() string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.cutZone
}

// apply brings the router in line with the account.
func (f *firewall) apply() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	text := f.describe()
	if text == f.applied {
		return nil
	}
	nft := exec.Command("chroot", world.cache.Root(""), "nft", "--file", "-")
	nft.Stdin = strings.NewReader(text)
	if err := parts.Run(nft); err != nil {
		return err
	}
	f.applied = text
	return nil
}

func (f *firewall) describe() string {
	var cut, egress, ingress, guarded []string
	if f.onlyPort != "" {
		cut = append(cut, fmt.Sprintf("ip saddr != %[1]s ip daddr %[1]s tcp dport != %[2]s ct state new drop",
			machine.Gateway, f.onlyPort))
	}
	groups := f.aws.SecurityGroups()
	members := map[string][]string{}
	for _, eni := range f.aws.Interfaces() {
		var ranges []string
		for _, block := range eni.Ranges() {
			ranges = append(ranges, block.String())
		}
		if f.cutZone != "" && eni.Zone == f.cutZone {
			cut = append(cut, "ip saddr "+set(ranges)+" drop", "ip daddr "+set(ranges)+" drop")
		}
		guarded = append(guarded, ranges...)
		for _, id := range eni.SecurityGroups {
			members[id] = append(members[id], ranges...)
		}
	}
	for _, group := range groups {
		for _, name := range group.LoadBalancers {
			if ip := f.balancers.addressOf(name); ip != nil {
				guarded, members[group.ID] = append(guarded, ip.String()), append(members[group.ID], ip.String())
			}
		}
	}
	for _, group := range groups {
		for _, rule := range group.Ingress {
			ingress = append(ingress, allow(peers(rule, members), members[group.ID], rule))
		}
		for _, rule := range group.Egress {
			egress = append(egress, allow(members[group.ID], peers(rule, members), rule))
		}
	}
	if len(guarded) > 0 {
		ingress = append(ingress, "ip daddr "+set(guarded)+" drop")
		egress = append(egress, "ip saddr "+set(guarded)+" drop")
	}
	return fmt.Sprintf(ruleset, strings.Join(cut, "\n"), strings.Join(egress, "\n"),
		strings.Join(ingress, "\n"), machine.Gateway)
}

func peers(rule standin.SecurityRule, members map[string][]string) []string {
	if rule.CIDR != "" {
		return []string{rule.CIDR}
	}
	return members[rule.Group]
}

func allow(from, to []string, rule standin.SecurityRule) string {
	if len(from) == 0 || len(to) == 0 {
		return ""
	}
	traffic := "ip protocol " + rule.Protocol
	switch protocol := cmp.Or(map[string]string{"6": "tcp", "17": "udp"}[rule.Protocol], rule.Protocol); protocol {
	case "-1":
		traffic = ""
	case "tcp", "udp":
		traffic = fmt.Sprintf("%s dport %d-%d", protocol, rule.FromPort, rule.ToPort)
	}
	return fmt.Sprintf("ip saddr %s ip daddr %s %s return", set(from), set(to), traffic)
}

func set(addresses []string) string {
	return "{ " + strings.Join(slices.Compact(slices.Sorted(slices.Values(addresses))), ", ") + " }"
}
