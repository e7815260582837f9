package cloud

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

// imageEntries lists the images that were added, and any other well-formed id that is asked for.
func (c *Cloud) imageEntries(r *wire.Request) []entry {
	images := c.All(imageType, r.Region)
	if owners := r.List("Owner"); owners != nil && images == nil {
		images = c.publishedImage(r, owners[0])
	}
	wellFormed := regexp.MustCompile(`^ami-([0-9a-f]{8}|[0-9a-f]{17})$`)
	for _, id := range append(r.List("ImageId"), filterValues(r, "image-id")...) {
		if c.resources[id] == nil && !c.removed[id] && wellFormed.MatchString(id) {
			images = append(images, &Resource{ID: id})
		}
	}
	var entries []entry
	for _, image := range images {
		p := image.Properties
		name := cmp.Or(p.Text("Name"), image.ID)
		architecture := cmp.Or(p.Text("Architecture"), "x86_64")
		owner := cmp.Or(p.Text("OwnerId"), wire.Account)
		if owners := r.List("Owner"); owners != nil && !slices.Contains(owners, owner) {
			continue
		}
		today := time.Now().UTC().Format("2006-01-02T00:00:00.000Z")
		entries = append(entries, entry{
			id: image.ID,
			facts: map[string]string{
				"image-id":     image.ID,
				"name":         name,
				"architecture": architecture,
				"state":        "available",
				"description":  p.Text("Description"),
			},
			doc: wire.Doc{
				"description":    p.Text("Description"),
				"imageId":        image.ID,
				"name":           name,
				"architecture":   architecture,
				"imageOwnerId":   owner,
				"imageState":     "available",
				"creationDate":   cmp.Or(p.Text("CreationDate"), today),
				"rootDeviceName": rootDevice(p),
				"blockDeviceMapping": []wire.Doc{
					{"deviceName": rootDevice(p), "ebs": wire.Doc{"volumeSize": rootSize(p)}},
				},
			},
		})
	}
	return entries
}

func rootDevice(image template.Tree) string { return cmp.Or(image.Text("RootDeviceName"), "/dev/xvda") }

// rootSize is in GiB, and by default that of Flatcar's image.
func rootSize(image template.Tree) int { return image.Int("RootSize", 13) }

// publishedImage makes up the image that a search by owner looks for, in an account to which none was added.
func (c *Cloud) publishedImage(r *wire.Request, owner string) []*Resource {
	properties := template.Tree{"OwnerId": owner}
	for _, name := range []string{"Name", "Description", "Architecture"} {
		properties[name] = strings.ReplaceAll(cmp.Or(filterValues(r, strings.ToLower(name))...), "*", "1.0.0")
	}
	id := fmt.Sprintf("ami-%x", sha256.Sum256(fmt.Append(nil, properties)))[:len("ami-")+17]
	if c.removed[id] {
		return nil
	}
	return []*Resource{{ID: id, Properties: properties}}
}

func (c *Cloud) zoneEntries(r *wire.Request) []entry {
	var entries []entry
	for n, letter := range "abcd" {
		if name := r.Region + string(letter); !c.removed[name] {
			entries = append(entries, entry{
				id:    name,
				facts: map[string]string{"zone-name": name, "state": "available", "zone-type": "availability-zone"},
				doc: wire.Doc{
					"zoneName":   name,
					"zoneId":     "standin-az" + string(rune('1'+n)),
					"zoneState":  "available",
					"zoneType":   "availability-zone",
					"regionName": r.Region,
				},
			})
		}
	}
	return entries
}

// instanceTypeEntries knows every name of the usual form. A g after the generation means Graviton.
func (c *Cloud) instanceTypeEntries(r *wire.Request) []entry {
	form := regexp.MustCompile(`^[a-z]+[1-9](g?)[a-z-]*\.(nano|micro|small|medium|large|\d*xlarge|metal.*)$`)
	var entries []entry
	for _, name := range append(r.List("InstanceType"), filterValues(r, "instance-type")...) {
		parts := form.FindStringSubmatch(name)
		if parts == nil || c.removed[name] {
			continue
		}
		architecture := "x86_64"
		if parts[1] == "g" || strings.HasPrefix(name, "a1.") {
			architecture = "arm64"
		}
		entries = append(entries, entry{
			id: name, facts: map[string]string{"instance-type": name},
			doc: wire.Doc{
				"instanceType": name, "vCpuInfo": wire.Doc{"defaultVCpus": vcpusOf(name)},
				"memoryInfo":    wire.Doc{"sizeInMiB": memoryOf(name)},
				"processorInfo": wire.Doc{"supportedArchitectures": []string{architecture}},
				"hypervisor":    hypervisorOf(name), "bareMetal": isMetal(name), "networkInfo": networkInfo(name),
			},
		})
	}
	return entries
}

// memoryOf returns MiB, by the usual share of each vCPU in the c, m and r families.
func memoryOf(instanceType string) int {
	_, size, _ := strings.Cut(instanceType, ".")
	small := map[string]int{"nano": 512, "micro": 1024, "small": 2048, "medium": 4096}
	perVCPU := map[byte]int{'c': 2048, 'r': 8192}
	return cmp.Or(small[size], vcpusOf(instanceType)*cmp.Or(perVCPU[instanceType[0]], 4096))
}
