apiVersion: v1
kind: Pod
metadata:
  name: kube-apiserver
  namespace: kube-system
  labels:
    component: kube-apiserver
spec:
  hostNetwork: true
  priority: 2000001000
  priorityClassName: system-node-critical
  terminationGracePeriodSeconds: 45
  containers:
    - name: kube-apiserver
      image: "registry.k8s.io/kube-apiserver:v1.36.3"
      command:
        - kube-apiserver
        - "--advertise-address=$(NODE_IP)"
        - "--allow-privileged=true"
        - "--authorization-mode=Node,RBAC"
        - "--client-ca-file=/etc/kubernetes/pki/client-ca.pem"
        - "--enable-admission-plugins=NodeRestriction"
        - "--enable-bootstrap-token-auth=true"
        - "--encryption-provider-config=/etc/kubernetes/pki/encryption-config.yaml"
        - "--etcd-cafile=/etc/kubernetes/pki/etcd-ca.pem"
        - "--etcd-certfile=/etc/kubernetes/pki/etcd-client.pem"
        - "--etcd-keyfile=/etc/kubernetes/pki/etcd-client-key.pem"
        - "--etcd-servers=https://etcd-0.proxied.internal:2379"
        - "--kubelet-certificate-authority=/etc/kubernetes/pki/node-ca.pem"
        - "--kubelet-client-certificate=/etc/kubernetes/pki/apiserver-kubelet-client.pem"
        - "--kubelet-client-key=/etc/kubernetes/pki/apiserver-kubelet-client-key.pem"
        - "--kubelet-preferred-address-types=InternalIP"
        - "--profiling=false"
        - "--proxy-client-cert-file=/etc/kubernetes/pki/apiserver-aggregator.pem"
        - "--proxy-client-key-file=/etc/kubernetes/pki/apiserver-aggregator-key.pem"
        - "--requestheader-allowed-names=aggregator"
        - "--requestheader-client-ca-file=/etc/kubernetes/pki/front-proxy-ca.pem"
        - "--requestheader-extra-headers-prefix=X-Remote-Extra-"
        - "--requestheader-group-headers=X-Remote-Group"
        - "--requestheader-username-headers=X-Remote-User"
        - "--secure-port=6443"
        - "--service-account-issuer=https://kubernetes.default.svc.cluster.local"
        - "--service-account-jwks-uri=https://kubernetes.default.svc.cluster.local/openid/v1/jwks"
        - "--service-account-key-file=/etc/kubernetes/pki/service-account-public.pem"
        - "--service-account-signing-key-file=/etc/kubernetes/pki/service-account-key.pem"
        - "--service-cluster-ip-range=10.3.0.0/24"
        - "--shutdown-delay-duration=20s"
        - "--shutdown-send-retry-after=true"
        - "--shutdown-watch-termination-grace-period=5s"
        - "--tls-cert-file=/etc/kubernetes/pki/apiserver.pem"
        - "--tls-private-key-file=/etc/kubernetes/pki/apiserver-key.pem"
      env:
        - name: NODE_NAME
          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
        - name: NODE_IP
          valueFrom: {fieldRef: {fieldPath: status.hostIP}}
        - {name: http_proxy, value: "http://proxy.example.com:3128"}
        - {name: https_proxy, value: "http://proxy.example.com:3128"}
        - {name: no_proxy, value: "0.0.0.0,10.2.0.0/16,10.20.0.0/16,10.3.0.0/24,100.64.0.0/24,127.0.0.1,169.254.169.254,cluster.local,cluster.local.,corp.example.com,localhost,proxied.internal,svc"}
      resources:
        requests: {cpu: 250m}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
        seccompProfile: {type: RuntimeDefault}
      livenessProbe:
        httpGet: {host: 127.0.0.1, port: 6443, path: "/livez?exclude=etcd", scheme: HTTPS}
        initialDelaySeconds: 60
        timeoutSeconds: 15
        failureThreshold: 8
      volumeMounts:
        - {name: config, mountPath: "/etc/kubernetes", readOnly: true}
  volumes:
    - name: config
      hostPath: {path: "/etc/kubernetes"}
