# shellcheck shell=bash
# The steps of e2e/real-aws that test pods' IAM roles and the operator's login.

pod_role() {
  local settings="{name: ${name:?}-pod, policyFiles: [policy.json]}"
  cat >policy.json <<'END'
{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "ec2:DescribeRegions", "Resource": "*",
  "Condition": {"Bool": {"aws:SecureTransport": true}, "NumericGreaterThan": {"aws:EpochTime": 1}}}}
END
  grep -q '^kubernetes:' cluster.yaml || append kubernetes:
  insert '^kubernetes:' "  podRoles: [{namespace: 'def*', serviceAccount: default, role: $settings}]"
  deploy
  kubectl run whoami --image "${tools_image:?}" --restart OnFailure --command -- \
    sh -c 'aws ec2 describe-regions >/dev/null && aws sts get-caller-identity'
  kubectl wait --for=jsonpath='{.status.phase}'=Succeeded pod/whoami --timeout=10m
  kubectl logs whoami | grep "assumed-role/$name-pod/" || fail "the pod did not get its role"
  kubectl delete pod whoami
}

pod_role_again() {
  local issuer
  issuer=https://$(stack "Outputs[?OutputKey=='ServiceAccountProviderArn'].OutputValue" | sed 's|.*oidc-provider/||')
  edit '  podRoles: .*' "  acceptedServiceAccountIssuers: ['$issuer']"
  deploy
  rewrite grep -v acceptedServiceAccountIssuers
  pod_role
}

# The controllers have rolled since the VPC endpoints were added, so they fetch the issuer's keys through an endpoint.
log_in() {
  kube-aws kubeconfig --out login
  kubectl --kubeconfig login auth whoami | grep -F "iam:$ROLE" || fail "the API does not know you as $ROLE"
}
