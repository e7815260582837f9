# A pod that notes on its volume each node that it has run on.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers:
        - name: store
          image: APP_IMAGE
          command: [sh, -c, 'echo $NODE >>/data/nodes; trap exit TERM; sleep inf & wait']
          env:
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
