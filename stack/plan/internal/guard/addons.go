package guard

import (
	"fmt"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/model"
)

var neededAddon = Allowable("needed-addon",
	"deleting an object without which nodes could not join, or pods would have no network or DNS.")

const noPodNetwork = "pods would have no network"

// essentialAddons maps a built-in manifest to what the cluster loses without its objects.
var essentialAddons = map[string]string{
	"00-node-access.yaml":   "new nodes could not join",
	"amazon-vpc.yaml":       noPodNetwork,
	"cloud-controller.yaml": "new nodes would never get pods",
	"coredns.yaml":          "pods could not resolve names",
	"flannel.yaml":          noPodNetwork,
}

// checkDepartures judges the objects that leave the manifests.
func checkDepartures(r *review) {
	kept := map[diff.Fate][]string{}
	for _, d := range r.Departures {
		if d.Fate == diff.Deleted {
			checkDeletion(r, d)
		} else {
			kept[d.Fate] = append(kept[d.Fate], d.String())
		}
	}
	if names := kept[diff.KeptForItsData]; len(names) > 0 {
		r.warn("no manifest has %s any more, but kube-aws never deletes a namespace, a CRD or a volume; "+
			"if the data may go, use kubectl delete", words.Series(names, "and"))
	}
	if names := kept[diff.KeptUnrecorded]; len(names) > 0 {
		r.warn("no manifest has %s any more, but the running controllers kept no record of what they applied; "+
			"use kubectl delete afterwards", words.Series(names, "and"))
	}
}

// checkDeletion refuses an override that drops an object from an essential add-on.
func checkDeletion(r *review, d diff.Departure) {
	loss := essentialAddons[d.File]
	optional := d.Kind == "PodDisruptionBudget" || d.Group == "admissionregistration.k8s.io"
	if loss == "" || !d.Was.Builtin || optional {
		return
	}
	if file, _ := r.newManifest(d.File); file.Source != "" {
		r.add(neededObject(d.Object, loss, file.Source))
	}
}

func neededObject(object diff.Object, loss, file string) Finding {
	return Finding{
		Rule: neededAddon, Subject: objectSubject(object), File: file,
		Problem: fmt.Sprintf("%s: %s would be deleted", loss, object),
		Remedy:  "put the missing objects back into " + file,
	}
}

var (
	toApplyAddons = newNeed("apply the add-ons")
	toFetchAddons = newNeed("fetch the add-ons")
)

var addons = feature{
	start: func(found *faults, c *model.Cluster, g *model.Group) {
		if c.Meta.Addons != nil && g.Role == stack.Controller {
			found.add(nodeStart, g, toApplyAddons, addonsObstacle(c))
		}
	},
	requests: func(c *model.Cluster, g *model.Group) []request {
		if c.Meta.Addons == nil || g.Role != stack.Controller {
			return nil
		}
		return []request{onObject(c, toFetchAddons, "s3:GetObject", c.Meta.AddonsKey(c.Meta.Addons.Hash))}
	},
}

// addonsObstacle checks the Metadata from which controllers learn of the add-ons, and the resources that they signal.
func addonsObstacle(c *model.Cluster) model.Obstacle {
	const id = stack.AddonsResource
	wait, lastWait := c.Meta.Addons.Wait, c.Meta.Addons.LastWait
	metadata := c.Template.Resources[id].Attributes["Metadata"]
	for _, field := range []struct{ name, value string }{
		{"Hash", c.Meta.Addons.Hash}, {"Wait", wait}, {"Kubernetes", c.Meta.KubernetesVersion},
		{"LastWait", lastWait},
	} {
		if field.value != "" && cfn.At(metadata, field.name) != field.value {
			return because(id, "the Metadata of %s needs %s: %s", id, field.name, field.value)
		}
	}
	if obstacle := waitObstacle(c, wait); obstacle != (model.Obstacle{}) || lastWait == "" {
		return obstacle
	}
	return waitObstacle(c, lastWait)
}

func waitObstacle(c *model.Cluster, wait string) model.Obstacle {
	if cfn.At(c.Template.Resources[wait].Attributes, "CreationPolicy", "ResourceSignal", "Count") != "1" {
		return because(wait, "%s does not wait for exactly one signal", wait)
	}
	return model.Obstacle{}
}
