package core_test

const remedyCluster = `clusterName: demo
region: us-west-2
kubernetesVersion: v1.36.3
amiId: ami-0123456789abcdef0
apiEndpoints:
  - name: default
    dnsName: api.example.com
    loadBalancer:
      apiAccessAllowedSourceCIDRs: [203.0.113.0/24]
subnets:
  - {name: public, availabilityZone: us-west-2a, instanceCIDR: 10.0.0.0/24}
  - {name: private, availabilityZone: us-west-2a, instanceCIDR: 10.0.32.0/19, private: true}
etcd:
  count: 1
worker:
  nodePools:
    - name: web
      count: 2
    - name: batch
      count: 2
`

// remediesWithoutAnEdit has the reason why no row follows a rule's remedy.
var remediesWithoutAnEdit = map[string]string{
	"behind":        "the remedy is to pull, which e2e/cli/testdata/behind.txtar does",
	"room":          "it needs the account, and the remedy is a larger quota or subnet",
	"foreign-stack": "it needs a deployed stack, and the remedy is another cluster",
	"transform":     "the render refuses a Transform, so only a template that was edited by hand has one",
	"api-name":      "the remedy is to deploy a certificate first, which takes an account",
	"removed-api":   "it needs the running cluster's metrics",
}

const (
	web          = "worker.nodePools[web]"
	endpointKeys = "apiEndpoints[default].loadBalancer."
	aTaint       = "[{key: dedicated, effect: NoSchedule}]"
	ownEtcdFlags = "overrides/nodes/etcd/etc/etcd/etcd.flags"
	aPatch       = "overrides/patches/change.yaml"
	otherPatch   = "overrides/patches/tags.yaml"
	harmlessTags = "Resources: {'*SecurityGroup': {Type: AWS::EC2::SecurityGroup, " +
		"Properties: {Tags: !append [{Key: team, Value: a}]}}}"
	aFragment   = "overrides/ignition/worker/units.ign"
	maskKubelet = `{"ignition": {"version": "3.4.0"}, ` +
		`"systemd": {"units": [{"name": "kubelet.service", "mask": true}]}}`
	oneRole  = `[{arn: "arn:aws:iam::123456789012:role/ops", groups: [ops]}]`
	twoRoles = `{enabled: true, issuerUrl: "https://a.tokens.sts.global.api.aws", roles: [` +
		`{arn: "arn:aws:iam::123456789012:role/ops", groups: [ops]}, ` +
		`{arn: "arn:aws:iam::123456789012:role/leaver", groups: [ops]}]}`
	closedSubnets = `[{name: public, availabilityZone: us-west-2a, instanceCIDR: 10.0.0.0/24},
  {name: private, availabilityZone: us-west-2a, instanceCIDR: 10.0.32.0/19, private: true},
  {name: closed, availabilityZone: us-west-2a, instanceCIDR: 10.0.64.0/19, private: true}]`
	openSubnets = `[{name: public, availabilityZone: us-west-2a, instanceCIDR: 10.0.0.0/24},
  {name: private, availabilityZone: us-west-2a, instanceCIDR: 10.0.32.0/19, private: true}]`
)

const (
	aManifest = "overrides/manifests/app.yaml"
	account   = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}\n---\n"
	workload  = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, " +
		"spec: {template: {spec: {serviceAccountName: app, containers: [{name: app}]}}}}\n"
	database = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: " +
		"[{metadata: {name: data}}], persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}\n"
)

func balancedService(name string) string {
	return "{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, " +
		"spec: {type: LoadBalancer, selector: {app: app}}}\n"
}

var remedyCases = map[string]remedyCase{
	"a fixed setting": {rule: "fixed-setting", harm: edits{"podCIDR", "10.4.0.0/16"}},
	"a fixed flag": {
		rule: "fixed-setting", harm: edits{"kubernetes.controllerManager.flags.cluster-cidr", "10.4.0.0/16"},
	},
	"no more prefixes": {
		rule: "pod-addresses", deployed: edits{"kubernetes.networking.plugin", "amazon-vpc"},
		harm: edits{"kubernetes.networking.prefixDelegation", "false"},
	},
	"a subnet's range": {rule: "replace-protected", harm: edits{"subnets[private].instanceCIDR", "10.0.64.0/19"}},
	"a patched range": {
		rule: "replace-protected", deployed: edits{otherPatch, harmlessTags},
		harm: edits{aPatch, "Resources: {SubnetPrivate: {Properties: {CidrBlock: 10.0.64.0/19}}}"},
	},
	"a subnet goes": {
		rule: "remove-protected", deployed: edits{"subnets", closedSubnets, "etcd.subnets", "[{name: private}]"},
		harm: edits{"subnets", openSubnets}, blames: "subnets[closed]", value: undone,
	},
	"a subnet in use goes": {
		rule: "subnet-in-use", deployed: edits{"subnets", closedSubnets, "etcd.subnets", "[{name: private}]"},
		harm: edits{"subnets", openSubnets}, blames: "subnets[closed]", value: undone,
		removeSubnets: []string{"closed"},
	},
	"a smaller volume": {
		rule: "shrink-volume", deployed: edits{"etcd.dataVolume.size", "50"}, harm: edits{"etcd.dataVolume.size", "40"},
	},
	"a removed key": {
		rule: "shrink-volume", deployed: edits{"etcd.dataVolume.size", "50"}, harm: edits{"etcd.dataVolume.size", ""},
	},
	"a key with an older name": {
		rule: "shrink-volume", deployed: edits{"etcdDataVolumeSize", "50"}, harm: edits{"etcdDataVolumeSize", "40"},
	},
	"a larger volume with new nodes": {
		rule: "volume-growth", harm: edits{"etcd.dataVolume.size", "100", web + ".instanceType", "m6i.large"},
	},
	"more members":    {rule: "etcd-members", harm: edits{"etcd.count", "3"}},
	"an older etcd":   {rule: "etcd-version", harm: edits{"etcd.version", "v3.5.26"}},
	"a skipped minor": {rule: "kubernetes-version", harm: edits{"kubernetesVersion", "v1.34.3"}},
	"an older image": {
		rule: "kubernetes-version", write: "registry.k8s.io/kube-apiserver:v1.36.3",
		harm: edits{"images.overrides.kube-apiserver", "registry.k8s.io/kube-apiserver:v1.35.7"},
	},
	"an upgrade with a new pool": {
		rule: "upgrade-stages",
		harm: edits{"kubernetesVersion", "v1.37.2", web + ".subnets", "[{name: public}]"},
	},
	"a newer kube-proxy": {
		rule: "kubelet-skew", write: "registry.k8s.io/kube-proxy:v1.36.3",
		harm: edits{"images.overrides.kube-proxy", "registry.k8s.io/kube-proxy:v1.37.2"},
	},
	"a newer scheduler": {
		rule: "component-skew", write: "registry.k8s.io/kube-scheduler:v1.36.3",
		harm: edits{"images.overrides.kube-scheduler", "registry.k8s.io/kube-scheduler:v1.37.2"},
	},
	"etcd's folder":      {rule: "etcd-data", harm: edits{"etcd.flags.data-dir", "/var/lib/etcd/new"}},
	"a flag with dashes": {rule: "etcd-data", harm: edits{"kubernetes.apiServer.flags.--etcd-prefix", "/k8s"}},
	"a member's name": {
		rule: "etcd-data", deployed: edits{"etcd.count", "3"}, harm: edits{"etcd.flags.name", "one"},
	},
	"a drop-in for etcd": {
		rule: "etcd-data",
		harm: edits{
			"overrides/nodes/etcd/etc/systemd/system/etcd.service.d/env.conf",
			"[Service]\nEnvironment=ETCD_WAL_DIR=/wal\n",
			"overrides/nodes/etcd/etc/motd", "hello\n",
		},
	},
	"members roll unwatched": {
		rule: "etcd-quorum", deployed: edits{"etcd.count", "3"}, value: "true",
		harm: edits{"etcd.rolling.waitForSignal", "false", "etcd.rolling.pause", "10s", "etcd.tenancy", "dedicated"},
	},
	"a rule that a patch removes": {
		rule: "etcd-quorum", deployed: edits{"etcd.count", "3", otherPatch, harmlessTags},
		harm: edits{aPatch, "Resources: {EtcdAllowsPeerFromEtcd: !remove }"},
	},
	"the API's port":      {rule: "api-access", harm: edits{"kubernetes.apiServer.flags.secure-port", "8443"}},
	"an open endpoint":    {rule: "api-exposure", harm: edits{endpointKeys + "apiAccessAllowedSourceCIDRs", ""}},
	"a key of the config": {rule: "node-network", harm: edits{"kubelet.config.port", "10260"}},
	"a pool's own key":    {rule: "node-network", harm: edits{web + ".kubelet.config.address", "127.0.0.1"}},
	"a flag over a key":   {rule: "trust", harm: edits{web + ".kubelet.flags.rotate-certificates", "false"}},
	"a list of the config": {
		rule: "cluster-dns", deployed: edits{"kubelet.config.clusterDNS", "[10.3.0.10]"},
		harm: edits{"kubelet.config.clusterDNS", "[]"},
	},
	"a pool loses its own key": {
		rule: "node-network", deployed: edits{"kubelet.config.port", "10260", web + ".kubelet.config.port", "10250"},
		harm: edits{web + ".kubelet.config.port", ""},
	},
	"subnets that the pools share": {
		rule: "node-network", harm: edits{"worker.subnets", "[{name: closed}]"},
		deployed: edits{
			"subnets", closedSubnets, "etcd.subnets", "[{name: private}]", "controller.subnets", "[{name: private}]",
			"worker.subnets", "[{name: private}]", "subnets[closed].egress", "none",
		},
	},
	"a closed security group": {
		rule: "node-network", deployed: edits{otherPatch, harmlessTags},
		harm: edits{aPatch, "Resources: {WorkerSecurityGroup: {Properties: " +
			"{SecurityGroupEgress: [{IpProtocol: '-1', CidrIp: 10.0.0.0/16}]}}}"},
	},
	"a denied right": {
		rule: "node-permissions", blames: web + ".iam.role",
		harm: edits{web + ".iam.role.statements", "[{effect: Deny, actions: ['cloudformation:*'], resources: ['*']}]"},
	},
	"a unit from a fragment": {
		rule: "node-start", harm: edits{aFragment, maskKubelet, "overrides/nodes/all/etc/motd", "hello\n"},
	},
	"a unit from a setting": {
		rule: "node-start", blames: web + ".customSystemdUnits[kubelet.service]",
		harm: edits{web + ".customSystemdUnits", "[{name: kubelet.service, mask: true}]"},
	},
	"a flag without its file": {
		rule: "node-start",
		harm: edits{"kubernetes.apiServer.flags.admission-control-config-file", "/etc/kubernetes/admission.yaml"},
	},
	"a file goes": {
		rule: "node-start", deletes: true, needsEarlier: true,
		harm: edits{"overrides/nodes/controller/etc/kubernetes/admission.yaml", ""},
		deployed: edits{
			"kubernetes.apiServer.flags.admission-control-config-file", "/etc/kubernetes/admission.yaml",
			"overrides/nodes/controller/etc/kubernetes/admission.yaml", "kind: AdmissionConfiguration\n",
		},
	},
	"a second route": {
		rule: "resource-conflict",
		harm: edits{aPatch, "Resources: {Other: {Type: AWS::EC2::Route, Properties: {RouteTableId: " +
			"!Ref SubnetPrivateRouteTable, DestinationCidrBlock: 0.0.0.0/0, TransitGatewayId: tgw-1}}}"},
	},
	"an unknown gate": {
		rule: "node-start", harm: edits{"kubernetes.apiServer.featureGates.NoSuchGate", "true"},
	},
	"a pool's unknown flag":      {rule: "node-start", harm: edits{web + ".kubelet.flags.no-such", "a"}},
	"the kubelet's unknown gate": {rule: "node-start", harm: edits{"kubelet.config.featureGates.NoSuchGate", "true"}},
	"an API goes": {
		rule: "switched-off", harm: edits{"kubernetes.apiServer.flags.runtime-config", "batch/v1=false"},
	},
	"a gate goes": {
		rule: "switched-off", deployed: edits{"kubernetes.apiServer.featureGates.ClusterTrustBundle", "true"},
		harm: edits{"kubernetes.apiServer.featureGates.ClusterTrustBundle", "false"},
	},
	"a plugin goes": {
		rule: "switched-off", harm: edits{"kubernetes.apiServer.flags.disable-admission-plugins", "PodSecurity"},
	},
	"the kubelet's folder moves": {
		rule: "switched-off", deployed: edits{"addons.ebsCsiDriver.enabled", "true"},
		harm: edits{"kubelet.flags.root-dir", "/var/mnt/kubelet"},
	},
	"DNS that nothing serves": {rule: "cluster-dns", harm: edits{"kubelet.config.clusterDNS", "[169.254.20.10]"}},
	"controllers roll together": {
		rule: "roll-outage", deployed: edits{"controller", "{count: 2, rolling: {surge: 0, batchSize: 2}}"},
		harm: edits{"controller.instanceType", "m7i.large"}, blames: "controller.rolling.batchSize", value: "1",
	},
	"no RBAC": {rule: "trust", harm: edits{"kubernetes.apiServer.flags.authorization-mode", "Node"}},
	"a leaver": {
		rule: "trust", deployed: edits{"kubernetes.iamLogin", twoRoles},
		harm: edits{"kubernetes.iamLogin.roles", oneRole},
	},
	"a member moves": {
		rule: "replace-protected", harm: edits{"etcd.subnets", "[{name: public}]"}, value: "[{name: private}]",
	},
	"a subnet's way out": {
		rule: "node-network",
		harm: edits{"subnets[private].egress", "none"}, blames: "subnets[private]",
	},
	"only TLS 1.3": {
		rule: "node-network", harm: edits{"kubernetes.apiServer.flags.tls-min-version", "VersionTLS13"},
		deployed: edits{"apiHealthCheck", "https"}, blames: "apiHealthCheck", value: "tcp",
	},
	"a closed endpoint": {
		rule: "api-access", harm: edits{endpointKeys + "apiAccessAllowedSourceCIDRs", "[]"},
	},
	"no OIDC": {
		rule: "trust", harm: edits{"kubernetes.oidc.enabled", "false"}, blames: "kubernetes.oidc",
		deployed: edits{"kubernetes.oidc", "{enabled: true, issuerUrl: 'https://login.example.com', clientId: k}"},
	},
	"another issuer": {
		rule: "trust", deployed: edits{"kubernetes.serviceAccountIssuer", "https://old.example.com"},
		harm: edits{"kubernetes.serviceAccountIssuer", "https://new.example.com"},
	},
	"a patch goes": {
		rule: "remove-protected", deletes: true, needsEarlier: true, harm: edits{aPatch, ""},
		deployed: edits{aPatch, "Resources: {Extra: {Type: AWS::EC2::Volume, " +
			"Properties: {AvailabilityZone: us-west-2a, Size: 10}}}"},
	},
	"a file of flags goes": {
		rule: "etcd-data", deletes: true, needsEarlier: true, harm: edits{ownEtcdFlags, ""},
		deployed: edits{ownEtcdFlags, "--data-dir=/var/lib/other\n"},
	},
	"a replaced file of flags": {
		rule: "etcd-data", harm: edits{ownEtcdFlags, "--data-dir=/var/lib/other\n"},
	},
	"fewer snapshots": {rule: "data-loss", harm: edits{"etcd.snapshot.keep", "1"}},
	"frequent snapshots": {
		rule: "data-loss", deployed: edits{"etcd.snapshot.interval", "6h"}, harm: edits{"etcd.snapshot.interval", "5m"},
	},
	"a roll erases a disk": {
		rule: "data-loss", deployed: edits{web + ".volumeMounts", "[{device: /dev/xvdf, path: /var/data, size: 10}]"},
		harm: edits{web + ".instanceType", "m6i.large"}, blames: web + ".volumeMounts", value: "scratch: true",
		write: "[{device: /dev/xvdf, path: /var/data, size: 10, scratch: true}]",
	},
	"a table goes": {
		rule: "data-loss", harm: edits{aPatch, harmlessTags}, needsEarlier: true,
		deployed: edits{aPatch, "Resources: {Table: {Type: AWS::DynamoDB::Table}}"},
	},
	"every pool is tainted": {
		rule: "no-place", deployed: edits{"worker.nodePools[batch].taints", aTaint},
		harm: edits{web + ".taints", aTaint},
	},
	"a taint from a shared flag": {
		rule: "no-place", harm: edits{"kubelet.flags.register-with-taints", "a=b:NoSchedule"},
	},
	"a taint from the kubelet's config": {
		rule: "no-place", deployed: edits{"worker.nodePools[batch].taints", aTaint},
		harm: edits{web + ".kubelet.config.registerWithTaints", aTaint},
	},
	"a patch empties the pools": {
		rule: "no-place", harm: edits{aPatch, "Resources: {'Pool*Group': {Properties: {MinSize: 0, MaxSize: 0}}}"},
	},
	"no workers": {
		rule: "no-place", deployed: edits{"worker.nodePools[batch].taints", aTaint}, harm: edits{web + ".count", "0"},
		write: "1",
	},
	"a second Corefile": {
		rule: "duplicate-object",
		harm: edits{aManifest, "{apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system}, " +
			"data: {Corefile: '. { whoami }'}}\n"},
	},
	"a second network": {
		rule: "second-network",
		harm: edits{aManifest, "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: calico-node}, spec: " +
			"{template: {spec: {hostNetwork: true, containers: [{image: calico/node, volumeMounts: [{name: cni}]}], " +
			"volumes: [{name: cni, hostPath: {path: /etc/cni/net.d}}]}}}}\n"},
	},
	"a restricted kube-system": {
		rule: "blocked-addon",
		harm: edits{aManifest, "{apiVersion: v1, kind: Namespace, metadata: {name: kube-system, " +
			"labels: {pod-security.kubernetes.io/enforce: restricted}}}\n"},
	},
	"an account goes": {
		rule: "broken-reference", deployed: edits{aManifest, account + workload}, harm: edits{aManifest, workload},
	},
	"a renamed Service": {
		rule:     "load-balancer",
		deployed: edits{aManifest, balancedService("old")}, harm: edits{aManifest, balancedService("new")},
	},
	"a database goes": {
		rule: "data-loss", deployed: edits{aManifest, account + database}, harm: edits{aManifest, account},
	},
	"CoreDNS loses its objects": {
		rule: "needed-addon",
		harm: edits{
			"overrides/nodes/controller/etc/kubernetes/addons/coredns.yaml",
			"{apiVersion: v1, kind: ServiceAccount, metadata: {name: coredns, namespace: kube-system}}\n",
		},
	},
}
