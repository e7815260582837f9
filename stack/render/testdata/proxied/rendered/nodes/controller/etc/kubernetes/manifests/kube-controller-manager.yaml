apiVersion: v1
kind: Pod
metadata:
  name: kube-controller-manager
  namespace: kube-system
  labels:
    component: kube-controller-manager
spec:
  hostNetwork: true
  priority: 2000001000
  priorityClassName: system-node-critical
  terminationGracePeriodSeconds: 45
  containers:
    - name: kube-controller-manager
      image: "registry.k8s.io/kube-controller-manager:v1.36.3"
      command:
        - kube-controller-manager
        - "--allocate-node-cidrs=true"
        - "--authentication-kubeconfig=/etc/kubernetes/kube-controller-manager.kubeconfig"
        - "--authentication-skip-lookup=true"
        - "--authorization-kubeconfig=/etc/kubernetes/kube-controller-manager.kubeconfig"
        - "--bind-address=127.0.0.1"
        - "--client-ca-file=/etc/kubernetes/pki/client-ca.pem"
        - "--cloud-provider=external"
        - "--cluster-cidr=10.2.0.0/16"
        - "--cluster-name=proxied"
        - "--cluster-signing-cert-file=/etc/kubernetes/pki/node-signer.pem"
        - "--cluster-signing-key-file=/etc/kubernetes/pki/node-signer-key.pem"
        - "--kubeconfig=/etc/kubernetes/kube-controller-manager.kubeconfig"
        - "--profiling=false"
        - "--root-ca-file=/etc/kubernetes/pki/server-chain.pem"
        - "--service-account-private-key-file=/etc/kubernetes/pki/service-account-key.pem"
        - "--service-cluster-ip-range=10.3.0.0/24"
        - "--use-service-account-credentials=true"
      env:
        - name: NODE_NAME
          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
        - name: NODE_IP
          valueFrom: {fieldRef: {fieldPath: status.hostIP}}
        - {name: http_proxy, value: "http://proxy.example.com:3128"}
        - {name: https_proxy, value: "http://proxy.example.com:3128"}
        - {name: no_proxy, value: "0.0.0.0,10.2.0.0/16,10.20.0.0/16,10.3.0.0/24,100.64.0.0/24,127.0.0.1,169.254.169.254,cluster.local,cluster.local.,corp.example.com,localhost,proxied.internal,svc"}
      resources:
        requests: {cpu: 200m}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
        seccompProfile: {type: RuntimeDefault}
      livenessProbe:
        httpGet: {host: 127.0.0.1, port: 10257, path: "/healthz", scheme: HTTPS}
        initialDelaySeconds: 60
        timeoutSeconds: 15
        failureThreshold: 8
      volumeMounts:
        - {name: config, mountPath: "/etc/kubernetes", readOnly: true}
  volumes:
    - name: config
      hostPath: {path: "/etc/kubernetes"}
