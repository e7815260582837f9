apiVersion: kubelet.config.k8s.io/v1beta1
authentication:
  anonymous:
    enabled: false
  webhook:
    enabled: true
  x509:
    clientCAFile: /etc/kubernetes/pki/cluster-ca.pem
authorization:
  mode: Webhook
cgroupDriver: systemd
clusterDNS:
  - 10.3.0.10
clusterDomain: cluster.local
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
kind: KubeletConfiguration
kubeReserved:
  cpu: 100m
  memory: 300Mi
readOnlyPort: 0
resolvConf: /run/systemd/resolve/resolv.conf
rotateCertificates: true
serializeImagePulls: false
serverTLSBootstrap: true
shutdownGracePeriod: 60s
shutdownGracePeriodCriticalPods: 30s
staticPodPath: /etc/kubernetes/manifests
volumePluginDir: /var/lib/kubelet/volumeplugins
