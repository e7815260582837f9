apiVersion: v1
kind: Pod
metadata:
  name: kube-proxy
  namespace: kube-system
  labels:
    component: kube-proxy
spec:
  hostNetwork: true
  priority: 2000001000
  priorityClassName: system-node-critical
  terminationGracePeriodSeconds: 45
  containers:
    - name: kube-proxy
      image: "registry.k8s.io/kube-proxy:v1.36.3"
      command:
        - kube-proxy
        - "--bind-address=$(NODE_IP)"
        - "--detect-local-mode=InterfaceNamePrefix"
        - "--hostname-override=$(NODE_NAME)"
        - "--kubeconfig=/etc/kubernetes/kube-proxy.kubeconfig"
        - "--pod-interface-name-prefix=eni"
        - "--proxy-mode=iptables"
      env:
        - name: NODE_NAME
          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
        - name: NODE_IP
          valueFrom: {fieldRef: {fieldPath: status.hostIP}}
      resources:
        requests: {cpu: 50m}
      securityContext: {privileged: true}
      volumeMounts:
        - {name: config, mountPath: "/etc/kubernetes", readOnly: true}
        - {name: modules, mountPath: "/lib/modules", readOnly: true}
        - {name: xtables-lock, mountPath: "/run/xtables.lock", readOnly: false}
  volumes:
    - name: config
      hostPath: {path: "/etc/kubernetes"}
    - name: modules
      hostPath: {path: "/lib/modules"}
    - name: xtables-lock
      hostPath: {path: "/run/xtables.lock", type: FileOrCreate}
