package release

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/stack/internal/kinds"
	"kube-aws/stack/internal/manifest"
)

func isWebhooks(o manifest.Object) bool {
	return o.Group() == "admissionregistration.k8s.io" && strings.HasSuffix(o.Kind, "WebhookConfiguration")
}

// addWebhooks lists the webhook configurations, and says which requests they get while their servers start.
func addWebhooks(asset *manifest.Asset) {
	var all []manifest.Object
	for _, file := range asset.Files {
		all = append(all, file.Objects...)
	}
	for _, file := range asset.Files {
		for _, o := range file.Objects {
			if isWebhooks(o) && o.Hook == "" {
				asset.Webhooks = append(asset.Webhooks,
					manifest.Webhooks{Object: o, File: file.Name, Servers: blockingServers(o, all)})
			}
		}
	}
	if len(asset.Webhooks) > 0 {
		asset.AppRequests = appRequests(all, serversNamespaces(asset.Files))
	}
}

// blockingServers leaves out a Service that no manifest has, since nothing says that it will ever be ready.
func blockingServers(configuration manifest.Object, all []manifest.Object) map[string]manifest.Service {
	servers := map[string]manifest.Service{}
	for _, webhook := range manifest.Items(configuration.Node, "webhooks") {
		service := serviceOf(webhook)
		isService := func(o manifest.Object) bool {
			return o.Kind == "Service" && o.Name == service.Name && namespaceOf(o) == service.Namespace &&
				manifest.Value(o.Node, "spec", "type") != "ExternalName"
		}
		if manifest.Value(webhook, "failurePolicy") != "Ignore" && slices.ContainsFunc(all, isService) &&
			slices.ContainsFunc(manifest.Items(webhook, "rules"), coversBuiltinKinds) {
			servers[manifest.Value(webhook, "name")] = service
		}
	}
	return servers
}

func serviceOf(webhook *yaml.Node) manifest.Service {
	service := manifest.Field(webhook, "clientConfig", "service")
	return manifest.Service{Namespace: manifest.Value(service, "namespace"), Name: manifest.Value(service, "name")}
}

// coversBuiltinKinds is also true for the group "*", which has no dot.
func coversBuiltinKinds(rule *yaml.Node) bool {
	return slices.ContainsFunc(manifest.Items(rule, "apiGroups"), func(group *yaml.Node) bool {
		return kinds.IsBuiltinGroup(manifest.Value(group))
	})
}

// serversNamespaces lists where a webhook's server may run, or something that it needs: Kubernetes itself, the hooks
// of its chart, or a pod network.
func serversNamespaces(files []manifest.File) []string {
	namespaces := []string{"kube-system", "kube-node-lease"}
	for _, file := range files {
		hasWebhooks := slices.ContainsFunc(file.Objects, isWebhooks)
		for _, o := range file.Objects {
			if usesHostNetwork(o) || hasWebhooks && o.Ends() && o.RunsAt(manifest.PreInstall) {
				namespaces = append(namespaces, namespaceOf(o))
			}
			for _, webhook := range manifest.Items(o.Node, "webhooks") {
				namespaces = append(namespaces, serviceOf(webhook).Namespace)
			}
		}
	}
	return namespaces
}

// appRequests is a CEL condition for the requests in the manifests' other namespaces.
func appRequests(all []manifest.Object, exempt []string) string {
	namespaces := map[string]bool{}
	for _, o := range all {
		if !slices.Contains(exempt, namespaceOf(o)) {
			namespaces[strconv.Quote(namespaceOf(o))] = true
		}
	}
	// The API servers keep their own Service in the namespace default.
	return fmt.Sprintf(`request.userInfo.username != "system:apiserver" && has(request.namespace) && `+
		`request.namespace in [%s]`, strings.Join(slices.Sorted(maps.Keys(namespaces)), ", "))
}
