apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: app}
spec:
  podSelector:
    matchLabels: {app: app}
  ingress:
    - from:
        - podSelector:
            matchLabels: {name: friend}
