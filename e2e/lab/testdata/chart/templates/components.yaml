# Like many charts, this one leaves the namespace to Helm.
apiVersion: v1
kind: ServiceAccount
metadata: {name: cert-manager}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cert-manager}
rules:
  - {apiGroups: [cert-manager.io], resources: ["*"], verbs: ["*"]}
  - {apiGroups: [""], resources: [secrets, events], verbs: ["*"]}
  - {apiGroups: [admissionregistration.k8s.io], resources: ["*"], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cert-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cert-manager}
subjects: [{kind: ServiceAccount, name: cert-manager, namespace: {{ .Release.Namespace }}}]
{{- range list "controller" "cainjector" "webhook" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ . }}
spec:
  selector:
    matchLabels: {app: {{ . }}}
  template:
    metadata:
      labels: {app: {{ . }}}
    spec:
      serviceAccountName: cert-manager
      containers:
        - name: {{ . }}
          image: {{ $.Values.image }}
          args:
            - {{ . }}
            {{- if eq . "webhook" }}
            - --secure-port=10250
            - --dynamic-serving-ca-secret-namespace={{ $.Release.Namespace }}
            - --dynamic-serving-ca-secret-name=webhook-ca
            - --dynamic-serving-dns-names=webhook.{{ $.Release.Namespace }}.svc
          readinessProbe:
            httpGet: {path: /healthz, port: 6080}
            periodSeconds: 2
            {{- end }}
{{- end }}
