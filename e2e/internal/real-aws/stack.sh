# shellcheck shell=bash
# The steps of e2e/real-aws that test the stack itself.

create() {
  kube-aws init --cluster-name "${name:?}" --region "$AWS_REGION"
  edit '^kubernetesVersion: .*' "kubernetesVersion: ${from:?}"
  printf '\n%s\n' "accountId: '$(aws sts get-caller-identity --query Account --output text)'" >>cluster.yaml
  insert '- name: general' '      healing: {after: 2m}'
  give_etcd_subnets
  if [[ -n ${ISSUER-} ]]; then
    append kubernetes: "  iamLogin: {enabled: true, issuerUrl: '$ISSUER', roles: [{arn: '$ROLE', groups: [trial]}]}"
  fi
  [[ -z ${KEY-} ]] || append "kmsKeyArn: $KEY"
  kube-aws render credentials --generate-ca
  [[ -z ${KEY-} ]] || kube-aws credentials seal --kms-key-arn "$KEY"
  kube-aws render stack
  trap finish EXIT
  kube-aws up --yes
  kube-aws kubeconfig --admin --ttl 24h
  expect_nodes "$from"
}

# etcd gets subnets of its own. It pulls no image, so close_network can later cut them off without a private registry.
give_etcd_subnets() {
  local zone subnet count=0 list=''
  while read -r zone; do
    count=$((count + 1)) list+="${list:+, }{name: vault-$count}"
    subnet="name: vault-$count, availabilityZone: $zone, instanceCIDR: 10.0.1$count.0/24"
    insert '^subnets:' "  - {$subnet, private: true, egress: nat}"
  done <<<"$(sed -n 's/^    availabilityZone: //p' cluster.yaml | sort -u)"
  rewrite sed "/^etcd:/,/^controller:/s/^  subnets: .*/  subnets: [$list]/"
}

run_app() {
  image=$(kubectl -n kube-system get deployment coredns -o jsonpath='{.spec.template.spec.containers[0].image}')
  kubectl create deployment app --image "$image" --replicas 2 -- /coredns -dns.port 5353
  kubectl create poddisruptionbudget app --selector app=app --min-available 1
  kubectl expose deployment app --type LoadBalancer --port 53 --target-port 5353
  kubectl rollout status deployment app --timeout=5m
  kubectl wait --for=jsonpath='{.status.loadBalancer.ingress}' service/app --timeout=5m
}

upgrade() {
  local workers
  workers=$(members PoolGeneralGroup)
  edit "${from:?}" "${to:?}"
  kube-aws render stack
  kube-aws update stack --yes --only controller
  [[ $(members PoolGeneralGroup) == "$workers" ]] || fail "the pool rolled while it was held"
  kube-aws update stack --yes
  expect_nodes "${to:?}"
  kubectl rollout status deployment app --timeout=5m
}

break_pool() {
  local drop_ins=overrides/nodes/pool-general/etc/systemd/system/kubelet.service.d
  mkdir -p $drop_ins
  printf '[Service]\nExecStartPre=/usr/bin/false\n' >$drop_ins/broken.conf
}

roll_back() {
  working=$(pool_user_data)
  break_pool
  kube-aws render stack
  exits 1 kube-aws update stack --yes
  [[ $(stack StackStatus) == UPDATE_ROLLBACK_COMPLETE ]] || fail "the stack did not roll back"
  [[ $(pool_user_data) == "$working" ]] || fail "after the rollback, the pool would still launch the broken config"
  rm -r overrides
  expect_nodes "${to:?}"
}

# in_state STATE succeeds if one of the pool's instances is in that lifecycle state.
in_state() { [[ $(group PoolGeneralGroup 'Instances[].LifecycleState') == *"$1"* ]]; }

has_no_leaving_node() { ! in_state Terminating; }

hold_node() {
  local node pool
  node=$(kubectl get pods --selector app=app -o jsonpath='{.items[0].spec.nodeName}')
  pool=$(group PoolGeneralGroup AutoScalingGroupName)
  kubectl patch poddisruptionbudget app --patch '{"spec": {"minAvailable": 2}}'
  aws autoscaling terminate-instance-in-auto-scaling-group --instance-id "$node" --no-should-decrement-desired-capacity
  within 20 kubectl get events --field-selector reason=DrainTimedOut -o jsonpath='{.items[0].message}'
  sleep 120
  in_state Terminating:Wait || fail "heartbeats did not keep $node"

  # As the controllers do after 15 hours.
  aws autoscaling complete-lifecycle-action --auto-scaling-group-name "$pool" --instance-id "$node" \
    --lifecycle-hook-name hold --lifecycle-action-result ABANDON
  within 5 in_state Terminating:Retained
  kubectl patch poddisruptionbudget app --patch '{"spec": {"minAvailable": 1}}'
  within 15 has_no_leaving_node
  kubectl rollout status deployment app --timeout=5m
}

replace_subnet() {
  edit 10.0.32.0/19 10.0.128.0/19
  kube-aws render stack
  exits 3 kube-aws update stack --yes

  # Deploy the same template with the AWS CLI, which has no guard.
  bucket=$(stack "Parameters[?ParameterKey=='AssetBucket'].ParameterValue")
  key=kube-aws/$AWS_REGION/$name/templates/refused.yaml
  aws s3 cp --quiet rendered/template.yaml "s3://$bucket/$key"
  parameters=()
  for parameter in $(stack 'Parameters[].ParameterKey'); do
    parameters+=("ParameterKey=$parameter,UsePreviousValue=true")
  done
  domain=amazonaws.com
  [[ $AWS_REGION != cn-* ]] || domain+=.cn
  aws cloudformation update-stack --stack-name "$name" --template-url "https://s3.$AWS_REGION.$domain/$bucket/$key" \
    --parameters "${parameters[@]}" --capabilities CAPABILITY_NAMED_IAM
  aws cloudformation wait stack-rollback-complete --stack-name "$name"
  aws cloudformation describe-stack-events --stack-name "$name" \
    --query 'StackEvents[].[ResourceStatusReason]' --output text |
    grep -i 'denied by stack policy' || fail "the stack rolled back, but not because of its policy"
  edit 10.0.128.0/19 10.0.32.0/19
  kube-aws render stack
  kube-aws diff
  kube-aws status --drift || echo "real-aws: read the drift above; Kubernetes changes security groups" >&2
}
