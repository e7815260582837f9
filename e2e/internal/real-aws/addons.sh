# shellcheck shell=bash
# The steps of e2e/real-aws that test the add-ons and the manifests.

change_addons() {
  local groups=(Etcd0Group Etcd1Group Etcd2Group ControllerGroup PoolGeneralGroup) before
  before=$(members "${groups[@]}")
  append 'addons: {metricsServer: {enabled: true}}'
  deploy
  within 5 kubectl top nodes

  mkdir -p overrides/manifests
  echo '{apiVersion: v1, kind: Service, metadata: {name: refused, namespace: default}, spec: {type: NoSuchType}}' \
    >overrides/manifests/refused.yaml
  rolls_back
  rm -r overrides
  [[ $(members "${groups[@]}") == "$before" ]] || fail "a change of add-ons replaced an instance"
}

addons_wait() {
  aws cloudformation list-stack-resources --stack-name "${name:?}" --output text \
    --query "StackResourceSummaries[?ResourceType=='AWS::CloudFormation::WaitCondition'].LogicalResourceId"
}

# The manifest fails because an immutable ConfigMap has its name, so the same render passes once that is gone.
retry_addons() {
  local before
  deploy
  before=$(addons_wait)
  mkdir -p overrides/manifests
  kubectl create --filename - <<<'{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "early"},
    "immutable": true}'
  echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: early}, data: {a: b}}' >overrides/manifests/early.yaml
  rolls_back
  kubectl delete configmap early
  deploy
  kubectl get configmap early

  rm -r overrides
  deploy
  [[ $(addons_wait) != "$before" ]] || fail "the revert brought back the id $before"
  kube-aws diff
}

# write_hook PROGRAM
write_hook() {
  rm -rf overrides
  mkdir -p overrides/manifests
  cat >"overrides/manifests/hook-$1.yaml" <<END
apiVersion: batch/v1
kind: Job
metadata: {name: hook, annotations: {helm.sh/hook: "post-install,post-upgrade"}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: hook, image: "${tools_image:?}", command: ["$1"]}]
END
}

run_hooks() {
  write_hook true
  deploy
  [[ $(addons_wait | wc -w) == 2 ]] || fail "the stack has no wait after the pools"
  kubectl wait job/hook --for condition=Complete --timeout 0
  write_hook false
  rolls_back
  rm -r overrides
  deploy
}

leaving_uid() { kubectl get configmap leaving --ignore-not-found -o jsonpath='{.metadata.uid}'; }

remove_object() {
  local uid bucket
  mkdir -p overrides/manifests
  echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: leaving}}' >overrides/manifests/leaving.yaml
  deploy
  uid=$(leaving_uid)

  rm -r overrides
  break_pool
  rolls_back
  sleep 60
  [[ $(leaving_uid) == "$uid" ]] || fail "the rollback did not leave the removed object as it was"

  rm -r overrides
  deploy
  [[ -z $(leaving_uid) ]] || fail "the removed object is still there"

  bucket=$(stack "Parameters[?ParameterKey=='AssetBucket'].ParameterValue")
  aws s3 ls "s3://$bucket/kube-aws/$AWS_REGION/$name/health/" | grep inventory || fail "the bucket has no inventory"
}
