package standin

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Metadata is an instance's metadata service. It requires IMDSv2's token.
func (s *Server) Metadata(instanceID string) http.Handler {
	const ttlHeader = "X-Aws-Ec2-Metadata-Token-Ttl-Seconds"
	token := "token-for-" + instanceID
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		instance, _ := s.Instance(instanceID)
		values := metadataOf(instance)
		addInterfaces(values, s.InterfacesOf(instanceID))
		value, found := values[strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/latest/"), "/")]
		switch {
		case r.Method == http.MethodPut && r.URL.Path == "/latest/api/token" && r.Header.Get(ttlHeader) != "":
			w.Header().Set(ttlHeader, r.Header.Get(ttlHeader))
			_, _ = io.WriteString(w, token)
		case r.Header.Get("X-Aws-Ec2-Metadata-Token") != token:
			w.WriteHeader(http.StatusUnauthorized)
		case found:
			_, _ = io.WriteString(w, value)
		default:
			http.NotFound(w, r)
		}
	})
}

func metadataOf(i Instance) map[string]string {
	after := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }
	role, c := cmp.Or(i.Role, "none"), i.Credentials
	values := map[string]string{
		"user-data":                                    string(i.UserData),
		"meta-data/instance-id":                        i.ID,
		"meta-data/instance-type":                      i.InstanceType,
		"meta-data/ami-id":                             i.ImageID,
		"meta-data/local-ipv4":                         i.PrivateIP,
		"meta-data/local-hostname":                     i.PrivateDNSName(),
		"meta-data/hostname":                           i.PrivateDNSName(),
		"meta-data/placement/availability-zone":        i.Zone,
		"meta-data/placement/region":                   i.Region,
		"meta-data/autoscaling/target-lifecycle-state": "InService",
		"meta-data/iam/security-credentials":           role,
		"meta-data/iam/security-credentials/" + role: fmt.Sprintf(
			`{"Code":"Success","Type":"AWS-HMAC","AccessKeyId":%q,"SecretAccessKey":%q,"Token":%q,"Expiration":%q}`,
			c.AccessKeyID, c.SecretAccessKey, c.SessionToken, after(6*time.Hour)),
		"dynamic/instance-identity/document": fmt.Sprintf(
			`{"accountId":%q,"region":%q,"availabilityZone":%q,"instanceId":%q,`+
				`"instanceType":%q,"imageId":%q,"privateIp":%q}`,
			Account, i.Region, i.Zone, i.ID, i.InstanceType, i.ImageID, i.PrivateIP),
	}
	if i.LifecycleState != "InService" {
		values["meta-data/autoscaling/target-lifecycle-state"] = "Terminated"
	}
	if i.SpotNotice {
		values["meta-data/spot/instance-action"] = fmt.Sprintf(`{"action":"terminate","time":%q}`, after(2*time.Minute))
	}
	return values
}

// addInterfaces adds a folder for each interface, and the listings of those folders.
func addInterfaces(values map[string]string, interfaces []Interface) {
	const macs = "meta-data/network/interfaces/macs"
	var folders []string
	for _, eni := range interfaces {
		fields := map[string]string{
			"mac":                    eni.MAC,
			"interface-id":           eni.ID,
			"device-number":          strconv.Itoa(eni.DeviceIndex),
			"local-ipv4s":            lines(eni.Addresses),
			"ipv4-prefix":            lines(eni.Prefixes),
			"security-group-ids":     lines(eni.SecurityGroups),
			"subnet-id":              eni.SubnetID,
			"subnet-ipv4-cidr-block": eni.Subnet.String(),
			"vpc-id":                 eni.VPCID,
			"vpc-ipv4-cidr-blocks":   lines(eni.VPCRanges),
		}
		maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
		for name, value := range fields {
			values[macs+"/"+eni.MAC+"/"+name] = value
		}
		values[macs+"/"+eni.MAC] = lines(slices.Sorted(maps.Keys(fields)))
		folders = append(folders, eni.MAC+"/")
		if eni.DeviceIndex == 0 {
			values["meta-data/mac"] = eni.MAC
		}
	}
	values[macs] = lines(folders)
}

func lines[T any](items []T) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintln(&text, item)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
