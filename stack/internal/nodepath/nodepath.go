// Package nodepath names the files, units and variables of a node. The renderer writes them and the guard reads them
// back, so the two share these names and no logic. The scripts in builtin/files/nodes spell the same names.
package nodepath

// Folders. Each ends in a slash.
const (
	Scripts    = "/opt/kube-aws/"
	Programs   = "/opt/bin/"
	Units      = "/etc/systemd/system/"
	Kubernetes = "/etc/kubernetes/"
	Etcd       = "/etc/etcd/"
	StaticPods = Kubernetes + "manifests/"
	// Addons is where an override replaces a built-in manifest. Older controllers held every manifest there.
	Addons = Kubernetes + "addons/"
	// AlertScripts is on every controller, but makes its calls to AWS only while alerts are on.
	AlertScripts = Scripts + "lib/alerts/"
	// PKI is filled from the credentials, which win over a group's own files.
	PKI = Kubernetes + "pki/"
	// Registries has a folder for each registry's host, and DefaultRegistry for all other hosts.
	Registries = "/etc/containerd/certs.d/"
)

// Names within Registries.
const (
	DefaultRegistry = "_default"
	RegistryHosts   = "hosts.toml"
)

// EtcdMount is where an etcd member mounts its volume.
const EtcdMount = "/var/lib/etcd"

// Settings of kube-aws's scripts.
const (
	Settings = "/etc/kube-aws/"
	// NodeEnv holds the variables that a render knows.
	NodeEnv = Settings + "node.env"
	// StackEnv holds the variables that are known only at deploy time. The user data writes it.
	StackEnv = Settings + "stack.env"
	// LocalEnv holds the user's variables.
	LocalEnv   = Settings + "local.env"
	Downloads  = Settings + "downloads"
	Disks      = Settings + "disks"
	PauseImage = Settings + "pause-image"
)

// Settings of other programs.
const (
	ContainerdConfig = "/etc/containerd/config.toml"
	EtcdFlags        = Etcd + "etcd.flags"
	KubeletFlags     = Kubernetes + "kubelet.flags"
	KubeletConfig    = Kubernetes + "kubelet.yaml"
	Authentication   = Kubernetes + "authentication.yaml"
	AuditPolicy      = Kubernetes + "audit-policy.yaml"
)

// Scripts that the guard looks for.
const (
	DownloadAssetsScript = Scripts + "bin/download-assets"
	DownloadScript       = Scripts + "bin/download"
	DrainScript          = Scripts + "bin/drain"
	EtcdDiskScript       = Scripts + "bin/mount-etcd-volume"
	EtcdScript           = Scripts + "bin/run-etcd"
	JoinScript           = Scripts + "bin/join"
	KubeletScript        = Scripts + "bin/run-kubelet"
	SignalScript         = Scripts + "bin/signal"
)

// Units.
const (
	AddonsUnit       = "kube-aws-addons.service"
	ApproverUnit     = "kube-aws-approver.service"
	ContainerdUnit   = "containerd.service"
	DisksUnit        = "kube-aws-disks.service"
	DownloadUnit     = "kube-aws-download.service"
	EtcdAgentUnit    = "kube-aws-etcd-agent.service"
	EtcdDiskUnit     = "kube-aws-etcd-disk.service"
	EtcdUnit         = "etcd.service"
	FollowAddonsUnit = "kube-aws-follow-addons.service"
	InterfacesUnit   = "kube-aws-interfaces.service"
	KubeletUnit      = "kubelet.service"
	MaxPodsUnit      = "kube-aws-max-pods.service"
	ShieldEtcdUnit   = "kube-aws-shield-etcd.service"
	SignalUnit       = "kube-aws-signal.service"
	StewardUnit      = "kube-aws-steward.service"
)

// Variables of NodeEnv.
const (
	AlertsNoProxyVar  = "ALERTS_NO_PROXY"
	APIServerVar      = "API_SERVER"
	AssetPrefixVar    = "ASSET_PREFIX"
	ClusterNameVar    = "CLUSTER_NAME"
	ECRPauseImageVar  = "ECR_PAUSE_IMAGE"
	GroupResourceVar  = "GROUP_RESOURCE"
	GroupVar          = "GROUP"
	HostPodsVar       = "HOST_PODS"
	JoiningHostsVar   = "JOINING_HOSTS"
	PodSubnetsVar     = "POD_SUBNETS"
	PrefixesVar       = "PREFIX_DELEGATION"
	RegionVar         = "AWS_REGION"
	RegistryLoginsVar = "REGISTRY_LOGINS"
	ReservationsVar   = "RESERVATIONS"
	RoleVar           = "ROLE"
)

// Variables of StackEnv.
const (
	RoleIDVar   = "ROLE_ID"
	VolumeIDVar = "VOLUME_ID"
)

// StaticPod returns the path of a static pod's manifest.
func StaticPod(name string) string { return StaticPods + name + ".yaml" }

// Kubeconfig returns the path of a client's kubeconfig.
func Kubeconfig(user string) string { return Kubernetes + user + ".kubeconfig" }
