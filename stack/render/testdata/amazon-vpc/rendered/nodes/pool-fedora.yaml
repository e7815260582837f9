# All that this group's nodes get beside the files in its folder. It is for reading; edits have no effect.
# A file that is not listed belongs to root and has mode 0644.
modes:
  "/etc/kubernetes/bootstrap.kubeconfig": "0600"
  "/etc/kubernetes/kube-proxy.kubeconfig": "0600"
  "/etc/kubernetes/kubelet.flags": "0600"
  "/etc/kubernetes/kubelet.yaml": "0600"
  "/etc/kubernetes/manifests/kube-proxy.yaml": "0600"
  "/opt/kube-aws/bin/await-turn": "0755"
  "/opt/kube-aws/bin/download": "0755"
  "/opt/kube-aws/bin/drain": "0755"
  "/opt/kube-aws/bin/join": "0755"
  "/opt/kube-aws/bin/leave-interfaces": "0755"
  "/opt/kube-aws/bin/rejoin": "0755"
  "/opt/kube-aws/bin/run-kubelet": "0755"
  "/opt/kube-aws/bin/set-max-pods": "0755"
  "/opt/kube-aws/bin/signal": "0755"
  "/opt/kube-aws/health.d/45-amazon-vpc": "0755"
  "/opt/kube-aws/health.d/50-node": "0755"
  "/opt/kube-aws/health.d/55-pod-network": "0755"
  "/opt/kube-aws/health.d/90-units": "0755"
units:
  "kube-aws-download.service": enabled
  "kube-aws-drain.service": enabled
  "kube-aws-interfaces.service": enabled
  "kube-aws-max-pods.service": enabled
  "kube-aws-rejoin.service": enabled
  "kube-aws-signal.service": enabled
  "kubelet.service": enabled
