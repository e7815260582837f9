package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"kube-aws/stack/plan"
)

const (
	rbac           = "rbac.authorization.k8s.io/v1"
	admission      = "admissionregistration.k8s.io/v1"
	builtInAddons  = "nodes/controller/etc/kubernetes/addons/"
	inSystem       = "namespace: kube-system, name: "
	someOtherThing = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: unrelated}}\n"
)

var (
	appAccount    = object("v1", "ServiceAccount", "name: app")
	otherCorefile = object("v1", "ConfigMap", inSystem+"coredns") + "data: {Corefile: \"a {\\n kubernetes\\n}\"}\n"
	ownNetwork    = topLevel("kubernetes: {networking: {plugin: none}}")
)

// app is a Deployment with more fields in its container and in its pod's spec.
func app(container, pod string) string {
	return object("apps/v1", "Deployment", "name: app") + fmt.Sprintf("spec: {template: {metadata: {labels: "+
		"{app: app}}, spec: {containers: [{name: app, %s}], %s}}}\n", container, pod)
}

func cni(name, image string) string {
	return object("apps/v1", "DaemonSet", inSystem+name) + "spec: {template: {spec: {hostNetwork: true, " +
		"serviceAccountName: cni, containers: [{image: " + image + ", volumeMounts: [{name: cni}]}], " +
		"volumes: [{name: cni, hostPath: {path: /etc/cni/net.d}}]}}}\n"
}

func systemNamespace(label string) string {
	return object("v1", "Namespace", "name: kube-system, labels: {pod-security.kubernetes.io/"+label+"}")
}

func bound(kind, name, role, account string) string {
	return object(rbac, kind, "name: "+name) + "roleRef: {kind: ClusterRole, name: " + role + "}\n" +
		"subjects: [{kind: ServiceAccount, " + account + "}]\n"
}

func swapped(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestTwoCopiesOfAnObject(t *testing.T) {
	settings := object("v1", "ConfigMap", "name: settings") + "data: {a: '1'}\n"
	second := func(text string) edit { return file("manifests/up.yaml", text) }
	space := func(labels string) string { return object("v1", "Namespace", "name: a, labels: {"+labels+"}") }
	definition := object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: widgets.example.com") +
		"spec: {versions: [{name: v1}]}\n"
	run(t, map[string]update{
		"of a built-in one": refused(manifests(otherCorefile), "duplicate-object: ConfigMap kube-system/coredns in "+
			"overrides/manifests/team.yaml would replace..."+
			"copy rendered/addons/coredns.yaml to overrides/"+builtInAddons),
		"as its remedy says": refused(file(builtInAddons+"coredns.yaml",
			swapped(string(edit{}.side(t).Rendered["addons/coredns.yaml"]), "cache 30", "cache 5"))),
		"in two files": refused(second(swapped(settings, "'1'", "'2'", "name:", "namespace: default, name:")),
			"duplicate-object: ...remove it from overrides/manifests/up.yaml").from(manifests(settings)),
		"in one file and a list": refused(
			manifests(settings, "---\n{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, "+
				"metadata: {name: settings}}]}\n"), "duplicate-object: overrides/manifests/team.yaml has two"),
		"written in another way": refused(second(swapped(settings, "{a: '1'}", "\n  a: \"1\" # one"))).
			from(manifests(settings)),
		"that are deployed": refused(manifests(otherCorefile, someOtherThing)).from(manifests(otherCorefile)),
		"two charts' namespace": refused(second(space("helm.sh/chart: b, team: a") + "spec: {}\n")).
			from(manifests(space("helm.sh/chart: a"))),
		"a label is dropped": refused(second(space("")), "duplicate-object: Namespace a").
			from(manifests(space("istio-injection: enabled"))),
		"the same definition": refused(second(definition)).from(manifests(definition)),
		"another definition": refused(second(swapped(definition, "name: v1", "name: v2")),
			"duplicate-object: CustomResourceDefinition").from(manifests(definition)),
	})
}

func TestAnObjectCannotLeaveWhileItIsNeeded(t *testing.T) {
	settings, secret := object("v1", "ConfigMap", "name: x"), object("v1", "Secret", "name: x")
	service, class := object("v1", "Service", "name: x"), object("storage.k8s.io/v1", "StorageClass", "name: x")
	ingress := object("networking.k8s.io/v1", "Ingress", "name: in")
	updates := map[string]update{}
	for name, c := range map[string]struct{ needed, user string }{
		"account":      {appAccount, app("", "serviceAccountName: app")},
		"volume":       {settings, app("", "volumes: [{configMap: {name: x}}]")},
		"projected":    {secret, app("", "volumes: [{projected: {sources: [{secret: {name: x}}]}}]")},
		"secret":       {secret, app("", "volumes: [{secret: {secretName: x}}]")},
		"variable":     {secret, app("env: [{valueFrom: {secretKeyRef: {name: x}}}]", "")},
		"variables":    {settings, app("", "initContainers: [{envFrom: [{configMapRef: {name: x}}]}]")},
		"login":        {secret, app("", "imagePullSecrets: [{name: x}]")},
		"priority":     {object("scheduling.k8s.io/v1", "PriorityClass", "name: x"), app("", "priorityClassName: x")},
		"runtime":      {object("node.k8s.io/v1", "RuntimeClass", "name: x"), app("", "runtimeClassName: x")},
		"repeated key": {appAccount, app("", "serviceAccountName: other, serviceAccountName: app")},
		"cron job": {appAccount, object("batch/v1", "CronJob", "name: job") +
			"spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: app}}}}}\n"},
		"role":    {object(rbac, "ClusterRole", "name: x"), bound("RoleBinding", "b", "x", "name: app")},
		"class":   {class, statefulSet("volumeClaimTemplates: [{spec: {storageClassName: x}}]")},
		"ingress": {service, ingress + "spec: {rules: [{http: {paths: [{backend: {service: {name: x}}}]}}]}\n"},
		"route": {service, object("gateway.networking.k8s.io/v1", "HTTPRoute", "name: r") +
			"spec: {rules: [{backendRefs: [{name: x}]}]}\n"},
		"webhook": {service, webhook("", "resources: [widgets]")},
		"API": {service, object("apiregistration.k8s.io/v1", "APIService", "name: v1.example.com") +
			"spec: {service: {namespace: default, name: x}}\n"},
	} {
		deployed := manifests(c.needed, c.user)
		updates[name] = refused(manifests(c.user), "broken-reference: ...would be deleted, but is needed by..."+
			"put it back into overrides/manifests/team.yaml").from(deployed)
		updates[name+" leaves too"] = refused(manifests(someOtherThing)).from(deployed)
	}
	leaves := func(needed string, rest ...string) update {
		return refused(manifests(rest...)).from(manifests(needed, strings.Join(rest, "")))
	}
	mounts := app("", "volumes: [{secret: {secretName: x}}]")
	keyed := app("env: [{valueFrom: {secretKeyRef: {name: x, key: a}}}]", "")
	twoKeys := manifests(keyed, secret, "data: {a: YQ==, b: Yg==}\n")
	updates["a key"] = refused(manifests(keyed, secret, "data: {b: Yg==}\n"),
		"broken-reference: Secret x would lose its key a, which is needed by Deployment app").from(twoKeys)
	updates["another key"] = refused(manifests(keyed, secret, "stringData: {a: a}\n")).from(twoKeys)
	updates["optional"] = leaves(settings, app("", "volumes: [{configMap: {name: x, optional: true}}]"))
	updates["handed over"] = leaves(swapped(secret, "x}", "x, annotations: {kube-aws/keep: 'true'}}"), mounts)
	updates["in another namespace"] = leaves(swapped(secret, "x}", "x, namespace: b}"), mounts)
	updates["a webhook that may fail"] = leaves(service, webhook("failurePolicy: Ignore", "resources: [widgets]"))
	updates["now generated"] = leaves(secret, mounts,
		object("cert-manager.io/v1", "Certificate", "name: c")+"spec: {secretName: x}\n")
	updates["its user is handed over"] = refused(manifests(someOtherThing), "broken-reference: Secret x").
		from(manifests(secret, swapped(mounts, "{name: app}", "{name: app, annotations: {kube-aws/keep: 'true'}}")))
	run(t, updates)
}

func TestAnAddonCannotBeSwitchedOffWhileItIsNeeded(t *testing.T) {
	off := inText("enabled: true", "enabled: false")
	ebs := topLevel("addons: {ebsCsiDriver: {enabled: true}}")
	metrics := topLevel("addons: {metricsServer: {enabled: true}}")
	scaler := object("autoscaling/v2", "HorizontalPodAutoscaler", "name: app")
	roles := topLevel("kubernetes: {podRoles: [{namespace: default, serviceAccount: app, " +
		"roleArn: 'arn:aws:iam::123456789012:role/a'}]}").and(inText("v1.34.3", "v1.36.1\naccountId: '123456789012'"))
	run(t, map[string]update{
		"the default class": refused(off, "broken-reference: StorageClass gp3...StatefulSet db..."+
			"restore addons.ebsCsiDriver.enabled to true in cluster.yaml").
			from(ebs.and(manifests(statefulSet("volumeClaimTemplates: [{}]")))),
		"the driver": refused(off, "broken-reference: CSIDriver ebs.csi.aws.com").from(ebs.and(manifests(
			object("storage.k8s.io/v1", "StorageClass", "name: fast"), "provisioner: ebs.csi.aws.com\n"))),
		"unused": refused(off).from(ebs.and(manifests(app("", "")))),
		"metrics": refused(off, "broken-reference: APIService...addons.metricsServer").
			from(metrics.and(manifests(scaler))),
		"other metrics": refused(off).from(metrics.and(manifests(scaler, "spec: {metrics: [{type: External}]}\n"))),
		"policies": refused(inText("networkPolicy: true", "networkPolicy: false"),
			"broken-reference: DaemonSet kube-system/kube-network-policies...NetworkPolicy deny").
			from(enforced.and(manifests(object("networking.k8s.io/v1", "NetworkPolicy", "name: deny")))),
		"a pod role": refused(inText("serviceAccount: app", "serviceAccount: other"),
			"broken-reference: Deployment app stays...kubernetes.podRoles in cluster.yaml").
			from(roles.and(manifests(app("", "serviceAccountName: app")))),
		"a pattern that covers it": refused(inText("namespace: default, service", "namespace: 'def*', service")).
			from(roles.and(manifests(app("", "serviceAccountName: app")))),
		"a pattern that does not": refused(inText("'def*'", "'def-*'"), "broken-reference: Deployment app stays").
			from(roles.and(inText("namespace: default, service", "namespace: 'def*', service")).
				and(manifests(app("", "serviceAccountName: app")))),
		"another role": refused(inText("role/a", "role/b")).
			from(roles.and(manifests(app("", "serviceAccountName: app")))),
	})
}

func TestAWorkloadKeepsItsRights(t *testing.T) {
	user := app("", "serviceAccountName: app")
	admin := bound("ClusterRoleBinding", "admin", "cluster-admin", "name: app, namespace: default")
	viewer := swapped(admin, "name: admin", "name: viewer", "cluster-admin", "view")
	network, rights := cni("cni", "example.com/cni"), bound("ClusterRoleBinding", "cni", "nodes", inSystem+"cni")
	deployed, role := manifests(user, admin), object(rbac, "ClusterRole", "name: cluster-admin")
	run(t, map[string]update{
		"the binding leaves": refused(manifests(user),
			"broken-reference: ClusterRoleBinding admin would no longer give its rights to Deployment app").
			from(deployed),
		"it names another account": refused(manifests(user, swapped(admin, "name: app", "name: ap")),
			"broken-reference: ...or serviceAccountName in overrides/manifests/team.yaml").from(deployed),
		"its role is emptied": refused(manifests(user, admin, role), "broken-reference: ...its role's rules").
			from(manifests(user, admin, role, "rules: [{verbs: [get]}]\n")),
		"it is renamed":     refused(manifests(user, swapped(admin, "name: admin", "name: next"))).from(deployed),
		"they are narrowed": refused(manifests(user, viewer)).from(deployed),
		"one of two leaves": refused(manifests(user, viewer)).from(manifests(user, admin, viewer)),
		"it gives them up":  refused(manifests(app("", ""))).from(deployed),
		"a network loses its account": refused(manifests(swapped(network, "serviceAccountName: cni, ", ""), rights),
			"broken-reference: ClusterRoleBinding cni...DaemonSet kube-system/cni").
			from(ownNetwork.and(manifests(network, rights))),
	})
}

func webhook(fields, rule string) string {
	return object(admission, "ValidatingWebhookConfiguration", "name: hook") + "webhooks: [{clientConfig: {service: " +
		"{namespace: default, name: x}}, rules: [{apiGroups: ['*'], operations: ['*'], " + rule + "}], " +
		fields + "}]\n"
}

func TestAWebhookKeepsItsPods(t *testing.T) {
	hook := webhook("", "resources: [widgets]") + object("v1", "Service", "name: x") + "spec: {selector: {app: app}}\n"
	deployed, coreDNS := manifests(hook, app("", "")), string(edit{}.side(t).Rendered["addons/coredns.yaml"])
	run(t, map[string]update{
		"they leave": refused(manifests(hook), "broken-reference: the pods of Deployment app...put it back").
			from(deployed),
		"they get other labels": refused(manifests(hook, swapped(app("", ""), "app: app", "app: b")),
			"broken-reference: ...restore the replicas and the pods' labels").from(deployed),
		"they are renamed": refused(manifests(hook, swapped(app("", ""), "{name: app}", "{name: b}"))).from(deployed),
		"DNS is scaled away": refused(file(builtInAddons+"coredns.yaml", swapped(coreDNS, "replicas: 2",
			"replicas: 0")),
			"broken-reference: ...Service kube-system/kube-dns...overrides/"+builtInAddons+"coredns.yaml"),
	})
}

func TestAClusterHasOnePodNetwork(t *testing.T) {
	calico, cilium := cni("calico-node", "quay.io/calico/node:v3"), cni("cilium", "quay.io/cilium/cilium:v1")
	chained := object("v1", "ConfigMap", inSystem+"cilium-config") + "data: {cni-chaining-mode: flannel}\n"
	multus, deployed := cni("meta", "example.com/multus-cni:v4"), ownNetwork.and(manifests(calico))
	on := func(arch string) string {
		return swapped(cni(arch, arch), "hostNetwork", "nodeSelector: {arch: "+arch+"}, hostNetwork")
	}
	run(t, map[string]update{
		"beside flannel": refused(manifests(calico), "second-network: DaemonSet kube-system/calico-node...beside "+
			"DaemonSet kube-system/flannel...remove it from overrides/manifests/team.yaml"),
		"by an operator": refused(manifests(object("operator.tigera.io/v1", "Installation", "name: a")),
			"second-network"),
		"beside one's own": refused(manifests(cilium, calico), "second-network: DaemonSet kube-system/cilium").
			from(deployed),
		"in its place": refused(manifests(cilium), "second-network: ...would replace").from(deployed),
		"no longer chained": refused(manifests(cilium, swapped(chained, "flannel", "none")), "second-network").
			from(manifests(cilium, chained)),
		"the first":        refused(manifests(calico)).from(ownNetwork),
		"an upgrade":       refused(manifests(swapped(calico, ":v3", ":v4"))).from(deployed),
		"two are deployed": refused(manifests(calico, someOtherThing)).from(manifests(calico)),
		"chained":          refused(manifests(cilium, chained, multus, cni("istio-cni-node", "install-cni"))),
		"only policies": refused(manifests(swapped(calico, "volumeMounts",
			"env: [{name: CALICO_NETWORKING_BACKEND, value: none}], volumeMounts"))),
		"only reading": refused(manifests(swapped(cni("audit", "audit"), "{name: cni}",
			"{name: cni, readOnly: true}"))),
		"on other nodes": refused(manifests(on("arm64"), on("amd64"))).from(ownNetwork),
		"only a meta plugin is left": refused(manifests(multus), "needed-addon: pods would have no network").
			from(ownNetwork.and(manifests(calico, multus))),
		"a meta plugin leaves": refused(manifests(someOtherThing)).from(ownNetwork.and(manifests(multus))),
	})
}

func TestANewClusterIsOnlyWarnedOfItsManifests(t *testing.T) {
	faulty := manifests(otherCorefile, cni("cni", "cni"), systemNamespace("enforce: baseline"))
	p := compare(t, plan.Side{}, faulty.side(t))
	expect(t, verdict(p), "warning: ConfigMap kube-system/coredns...remove it from overrides/manifests/team.yaml",
		"warning: ...a second pod network", "warning: baseline pod security")
}

func TestTheGuardSaysWhatItCannotRead(t *testing.T) {
	flawed := app("", "volumes: {name: a}")
	run(t, map[string]update{
		"new":      refused(manifests(flawed), "warning: overrides/manifests/team.yaml has a value of the wrong type"),
		"deployed": refused(manifests(flawed, someOtherThing)).from(manifests(flawed)),
	})
}
