package legacy

import "strings"

// experimental returns both names of settings that were under experimental at the top level, but directly in a pool.
func experimental(keys string) string {
	var both []string
	for key := range strings.FieldsSeq(keys) {
		both = append(both, "experimental."+key, key)
	}
	return strings.Join(both, " ")
}

const unusedImages = `awsCliImage awsCliImageRepo awsCliTag clusterProportionalAutoscalerImage
	kubeDnsImage kubeDnsMasqImage dnsMasqMetricsImage execHealthzImage
	kubeReschedulerImage helmImage tillerImage addonResizerImage journaldCloudWatchLogsImage heapsterImage
	kubeDashboardImage kubeDashboardInitImage kubernetesDashboardImage
	calicoNodeImage calicoCniImage calicoCtlImage calicoPolicyControllerImage calicoKubeControllersImage
	kube2iamImage kiamImage dexImage`

// retiredRules cover what has no setting today.
func retiredRules() []rule {
	const (
		anywhere    = top | groups
		manifests   = "overrides/manifests/"
		controllers = "overrides/nodes/controller/"
		irsa        = "use IAM roles for service accounts (`kubernetes.serviceAccountIssuer`)"
	)
	return []rule{
		onlyIf(oneOf("containerd"), rule{
			in:    anywhere,
			keys:  "containerRuntime",
			apply: func(s *setting) { s.drop("nodes run containerd") },
		}),
		retired(anywhere, "containerRuntime",
			"containerd is the successor of docker and rkt, and runs the same images"),
		onlyIf(isFalse, rule{in: anywhere, keys: "disableContainerLinuxAutomaticUpdates", apply: func(s *setting) {
			s.lose("nodes no longer update themselves, and Flatcar is the successor of Container Linux; move to a " +
				"new image with kube-aws pin")
		}}),
		builtIn(anywhere, "disableContainerLinuxAutomaticUpdates",
			"nodes run Flatcar, the successor of Container Linux, and never update themselves"),
		onlyIf(isFalse, rule{in: anywhere, keys: "manageCertificates", apply: func(s *setting) {
			s.lose("nodes always get their certificates from credentials/; docs/credentials.md shows how to supply " +
				"your own")
		}}),
		builtIn(anywhere, "manageCertificates", "nodes get their certificates from credentials/, whoever issued them"),
		builtIn(anywhere, experimental("tlsBootstrap nodeAuthorizer plugins.rbac")+" kubelet.rotateCerts",
			"RBAC, Node authorization, TLS bootstrap and certificate rotation are always on"),
		builtIn(top, "experimental.admission.priority experimental.admission.mutatingAdmissionWebhook "+
			"experimental.admission.validatingAdmissionWebhook "+
			"experimental.admission.persistentVolumeClaimResize kubernetes.podAutoscalerUseRestClient "+
			"addons.apiserverAggregator", "Kubernetes has this on by default"),
		builtIn(top, "kubernetes.encryptionAtRest", "Secrets are always encrypted in etcd"),
		builtIn(anywhere, experimental("cloudControllerManager"), "the AWS cloud controller always runs"),
		builtIn(top|etcd, "etcdDataVolumeEncrypted dataVolume.encrypted", "volumes are always encrypted"),
		builtIn(etcd, "memberIdentityProvider", "each member keeps a network interface of its own"),
		builtIn(top, "cloudFormationStreaming", "up and update always show the stack's events"),
		builtIn(top, "experimental.skipIOPerformanceEtcdVolumeCheck", "there is no such check"),

		retired(anywhere, "amazonSsmAgent", "Flatcar's AMIs come with the SSM agent"),
		retired(top, "cloudformation.roleARN", "pass `--role-arn` to up or update"),
		retired(top, "cloudformation", "a cluster is one stack, named `clusterName`"),
		retired(top, "artifactURL", "assets go to `s3URI`; programs come from `downloads`"),
		retired(anywhere, "hyperkubeImage hyperkubeImageRepo",
			"use `kubernetesVersion`, with `images.kubernetes` and `downloads.kubernetes` for a build of your own"),
		retired(anywhere, "pauseImage coreDnsImage metricsServerImage clusterAutoscalerImage flannelImage",
			"use `images.mirror` or `images.overrides`"),
		retired(anywhere, unusedImages, "the cluster no longer runs this image"),
		retired(anywhere,
			experimental("kube2IamSupport kiamSupport")+" kubeAwsPlugins.kube2iam kubeAwsPlugins.kiam", irsa),
		retired(top, "kubernetesDashboard kubeDashboardAdminPrivileges kubeAwsPlugins.dashboard",
			"install a dashboard yourself, or from "+manifests),
		retired(top, "kubeAwsPlugins.awsIamAuthenticator kubernetes.authentication experimental.authentication",
			"use `kubernetes.oidc`, or `kubernetes.apiServer.flags` with the controllers' `customFiles`"),
		retired(top, "kubeAwsPlugins.upgradeHelper", "updates roll the control plane before the pools"),
		{anywhere, "kubeAwsPlugins", Retired,
			"a plugin's files, manifests and resources go in overrides/", func(s *setting) {
				for _, plugin := range s.children() {
					retired(anywhere, s.name, s.rule.today).apply(plugin)
				}
				if len(s.value.Content) == 0 {
					s.take()
				}
			}},
		retired(anywhere, "customSettings", "there are no templates to edit; use overrides/"),
		retired(top, "kubernetes.manifests kubeSystemNamespaceLabels", "put the objects in "+manifests),
		retired(top, "experimental.admission.podSecurityPolicy experimental.admission.denyEscalatingExec",
			"use Pod Security Admission, by labelling namespaces"),
		retired(top, "experimental.admission.initializers", "use admission webhooks"),
		retired(top, "experimental.admission.eventRateLimit", "API Priority and Fairness is always on"),
		retired(top, "addons.rescheduler", "the scheduler preempts by priority"),
		retired(top, "addons.prometheus", "use `monitoring.enabled`"),
		retired(top, "addons.clusterAutoscaler.options addons.clusterAutoscaler.resources",
			"replace the autoscaler's manifest in "+controllers),
		retired(anywhere, experimental("clusterAutoscalerSupport"),
			"use `addons.clusterAutoscaler`, which runs on the controllers"),
		retired(pool,
			"admission auditLog authentication oidc dex plugins disableSecurityGroupIngress nodeMonitorGracePeriod",
			"this is not a setting of a pool; see `kubernetes`"),
		retired(controller, "autoscaling clusterAutoscaler", "only pools scale automatically"),
		retired(anywhere, "kubeDns",
			"the cluster runs CoreDNS; see \"DNS\" in docs/addons.md, or replace its manifest in "+controllers),
		retired(anywhere, "kubeProxy kubernetes.kubeProxy.ipvsMode kubernetes.kubeProxy.config",
			"use `kubernetes.kubeProxy.flags`"),
		retired(top, "kubernetes.apiServer.resources kubernetes.apiServer.targetRamMb kubernetes.apiServer.volumes "+
			"kubernetes.controllerManager.resources "+
			"kubernetes.kubeScheduler.resources kubernetes.kubeProxy.resources",
			"replace the component's static pod in overrides/nodes/"),
		retired(anywhere, "kubelet.kubeconfig kubelet.mounts",
			"the kubelet runs on the host and writes its own kubeconfig"),
		retired(anywhere, "cloudWatchLogging", "run a log shipper, such as Fluent Bit, as a DaemonSet"),
		retired(top, "kubeResourcesAutosave", "etcd's snapshots go to S3 (`etcd.snapshot`)"),
		retired(anywhere, "elasticFileSystemId sharedPersistentVolume",
			"install the EFS CSI driver, or add a mount unit to `customSystemdUnits`"),
		retired(anywhere, experimental("awsEnvironment"),
			"units can read /etc/kube-aws/stack.env; add values of your own with `customFiles`"),
		retired(anywhere, experimental("awsNodeLabels"),
			"every node has the label `kube-aws/role`, and a worker `kube-aws/pool`"),
		retired(anywhere, experimental("gpuSupport"), "use a pool's `gpu`, and NVIDIA's GPU Operator for drivers"),
		retired(top, "experimental.disableSecurityGroupIngress",
			"give the cloud controller that setting by replacing its manifest in "+controllers),
		retired(top, "openICMP", "add the rule with a patch in overrides/patches/"),
		retired(anywhere, "hostOS", "set a prompt or banner with `customFiles`"),
		retired(top|etcd, "etcdDataVolumeEphemeral etcdDataVolumEphemeral dataVolume.ephemeral",
			"etcd's data is always on an EBS volume"),
		retired(etcd, "disasterRecovery",
			"a member rejoins by itself; after a lost quorum, run `kube-aws etcd restore`"),
		retired(etcd, "internalDomainName manageRecordSets hostedZone nodes",
			"members are etcd-N.CLUSTER.internal, in the stack's own zone"),
		refused(top, "nodePoolName",
			"this file describes one pool; make it an entry of `worker.nodePools` in its cluster's file"),
	}
}
