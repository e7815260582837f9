{{- /* Neither the order of this list nor that of the names is the order in which the hooks must run. */}}
{{- $jobs := list
  (dict "name" "after" "hook" "post-install,post-upgrade")
  (dict "name" "heavy" "hook" "pre-install,pre-upgrade" "weight" "10")
  (dict "name" "light" "hook" "pre-install, pre-upgrade" "weight" "-5" "seconds" 4)
  (dict "name" "middle" "hook" "pre-install,pre-upgrade" "weight" "2" "seconds" 2)
  (dict "name" "installed" "hook" "post-install" "weight" "1")
  (dict "name" "upgraded" "hook" "post-upgrade" "weight" "1")
  (dict "name" "delete" "hook" "pre-delete,post-delete")
  (dict "name" "rollback" "hook" "pre-rollback,post-rollback")
  (dict "name" "test" "hook" "test")
  (dict "name" "ordinary")
}}
apiVersion: v1
kind: ConfigMap
metadata: {name: edition}
data: {edition: {{ .Values.edition }}}
{{- range $jobs }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .name }}
  {{- if .hook }}
  annotations:
    helm.sh/hook: {{ .hook }}
    helm.sh/hook-weight: {{ .weight | default "0" | quote }}
  {{- end }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: notes, hostPath: {path: /var/log/chart, type: DirectoryOrCreate}}]
      containers:
        - name: job
          image: {{ $.Values.shellImage }}
          volumeMounts: [{name: notes, mountPath: /notes}]
          # What the cluster has tells a hook that ran before the chart's objects from one that ran after them.
          env: [{name: HAS, valueFrom: {configMapKeyRef: {name: edition, key: edition, optional: true}}}]
          command:
            - sh
            - -c
            {{- if eq .name $.Values.failing }}
            - echo the database is locked; exit 1
            {{- else if .hook }}
            - sleep {{ .seconds | default 0 }}; echo {{ .name }}/{{ $.Values.edition }}/${HAS:-none} >>/notes/hooks
            {{- else }}
            - echo {{ $.Values.edition }} >>/notes/ordinary
            {{- end }}
{{- end }}
