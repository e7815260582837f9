# shellcheck shell=bash
# The steps of e2e/real-aws that test how pools scale, roll and heal.

has_nodes() { (($(members "$1" | wc -l) == $2)); }

# resize LOGICAL_ID SIZE does what an autoscaler would.
resize() {
  aws autoscaling set-desired-capacity --auto-scaling-group-name "$(group "$1" AutoScalingGroupName)" \
    --desired-capacity "$2"
  within 15 has_nodes "$1" "$2"
}

launches() {
  aws autoscaling describe-scaling-activities --auto-scaling-group-name "$(group "$1" AutoScalingGroupName)" \
    --query "Activities[?starts_with(Description, 'Launching')].[ActivityId]" --output text | wc -l
}

scale_in() {
  local nodes before drop_ins=overrides/nodes/pool-scaled/etc/systemd/system/kubelet.service.d
  local mix='mixedInstances: {enabled: true, instanceTypes: [t3.medium]}'
  insert '^  nodePools:' "    - {name: scaled, autoScalingGroup: {minSize: 1, maxSize: 5}, $mix}"
  deploy
  resize PoolScaledGroup 4
  read -ra nodes < <(members PoolScaledGroup | xargs)
  edit 'instanceTypes: \[t3.medium' 'instanceTypes: [t3.medium, t3.large'
  deploy
  replaced PoolScaledGroup 4 "${nodes[@]}" || fail "another mix of instances did not roll the pool"

  resize PoolScaledGroup 1
  before=$(launches PoolScaledGroup)
  mkdir -p $drop_ins
  printf '[Service]\nExecStartPre=/usr/bin/false\n' >$drop_ins/broken.conf
  rolls_back
  (($(launches PoolScaledGroup) <= before + 2)) || fail "the rollback grew the pool to its earlier size"
  has_nodes PoolScaledGroup 1 || fail "the rollback did not end at the live size"
  rm -r overrides
  rewrite grep -v 'name: scaled'
  deploy
}

replace_nodes() {
  local workers
  read -ra workers < <(members PoolGeneralGroup | xargs)
  kube-aws nodes replace --yes "${workers[0]}"
  within 15 replaced PoolGeneralGroup 3 "${workers[0]}"
  kube-aws nodes logs "${workers[0]}" | tail -n 5

  read -ra workers < <(members PoolGeneralGroup | xargs)
  kube-aws roll general --yes
  within 15 replaced PoolGeneralGroup 3 "${workers[@]}"
  expect_nodes "${to:?}"
  kubectl rollout status deployment app --timeout=5m
}

# healed INSTANCE also checks the sign by which the pacer knows a termination for ill health.
healed() {
  local listed
  listed=$(aws autoscaling describe-auto-scaling-instances --instance-ids "$1" \
    --query 'AutoScalingInstances[].[LifecycleState,HealthStatus]' --output text)
  [[ ${listed,,} != terminating:wait$'\t'healthy ]] || fail "$1 is listed as healthy while its hooks hold it"
  replaced PoolGeneralGroup 3 "$1"
}

heal() {
  local sick
  sick=$(members PoolGeneralGroup | tail -n 1)
  kubectl debug "node/$sick" --profile sysadmin --image "${tools_image:?}" -- \
    chroot /host systemctl stop kubelet
  within 30 healed "$sick"
  expect_nodes "$to"
  kube-aws status
}

# A node signals only once its disks are mounted.
add_disks() {
  local disks='instanceStore: {enabled: true}, volumeMounts: [{path: /var/data, scratch: true}]'
  disks+=', raid0Mounts: [{path: /var/array, scratch: true, devices: [/dev/xvdy, /dev/xvdz]}]'
  insert '^  nodePools:' "    - {name: disks, count: 1, instanceType: m5d.large, $disks}"
  deploy
  replaced PoolDisksGroup 1 || fail "the pool with disks has no node"
  rewrite grep -v 'name: disks'
  deploy
}
