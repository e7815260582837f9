# All that this group's nodes get beside the files in its folder. It is for reading; edits have no effect.
# A file that is not listed belongs to root and has mode 0644.
modes:
  "/etc/etcd/etcd.flags": "0600"
  "/opt/kube-aws/bin/download": "0755"
  "/opt/kube-aws/bin/etcd-agent": "0755"
  "/opt/kube-aws/bin/etcd-fallback": "0755"
  "/opt/kube-aws/bin/mount-etcd-volume": "0755"
  "/opt/kube-aws/bin/run-etcd": "0755"
  "/opt/kube-aws/bin/signal": "0755"
  "/opt/kube-aws/failure.d/10-etcd": "0755"
  "/opt/kube-aws/health.d/10-etcd": "0755"
  "/opt/kube-aws/health.d/90-units": "0755"
units:
  "etcd.service": enabled
  "kube-aws-download.service": enabled
  "kube-aws-etcd-agent.service": enabled
  "kube-aws-etcd-fallback.service": enabled
  "kube-aws-signal.service": enabled
