# shellcheck shell=bash disable=SC2030,SC2031 # the second cluster has its name only within the step
# The step of e2e/real-aws that tests the plugin amazon-vpc. A cluster's plugin cannot change, so it makes a second one.

vpc_addresses() (
  local zone version role
  zone=$(sed -n 's/^    availabilityZone: //p' cluster.yaml | head -n 1)
  cd "$(mktemp -d)" || exit
  export name=${name:?}-vpc KUBECONFIG=$PWD/kubeconfig
  kube-aws init --cluster-name "$name" --region "$AWS_REGION" --availability-zone "$zone" --network amazon-vpc
  version=$(sed -n 's/^kubernetesVersion: //p' cluster.yaml)
  rewrite sed '/^availabilityZone:/d; /^instanceCIDR:/d'
  insert 'plugin: amazon-vpc' '    podSubnets: [{name: pods}]'
  append '' 'secondaryVpcCIDRs: [100.64.0.0/16]' subnets: \
    "  - {name: default, availabilityZone: $zone, instanceCIDR: 10.0.0.0/24}" \
    "  - {name: pods, availabilityZone: $zone, instanceCIDR: 100.64.0.0/18, private: true, egress: none}"
  kube-aws render credentials --generate-ca
  kube-aws render stack
  trap finish EXIT
  kube-aws up --yes
  kube-aws kubeconfig --admin --ttl 2h
  expect_nodes "$version"
  for role in controller worker; do
    try_pod_on "$role"
  done
  roll_within_room
  leak_interface
)

# roll_within_room fails if kube-aws cannot read the subnets' room or the quota of interfaces.
roll_within_room() {
  kube-aws roll general --yes 2>&1 | tee roll.log
  ! grep 'could not check' roll.log || fail "the roll went without one of its checks"
}

# leak_interface gives a worker an interface that outlives it, so that the destroy works only if it deletes that.
leak_interface() {
  local node subnet firewall tags interface
  node=$(members PoolGeneralGroup | head -n 1)
  read -r subnet firewall < <(aws ec2 describe-network-interfaces --output text \
    --query "NetworkInterfaces[?Attachment.InstanceId=='$node'] | [0].[SubnetId, Groups[0].GroupId]")
  tags="{Key=cluster.k8s.amazonaws.com/name,Value=$name},{Key=node.k8s.amazonaws.com/instance_id,Value=$node}"
  interface=$(aws ec2 create-network-interface --subnet-id "$subnet" --groups "$firewall" --output text \
    --description "aws-K8S-$node" --tag-specifications "ResourceType=network-interface,Tags=[$tags]" \
    --query NetworkInterface.NetworkInterfaceId)
  aws ec2 attach-network-interface --network-interface-id "$interface" --instance-id "$node" --device-index 2
}

# try_pod_on ROLE runs a pod that must have an address of its subnet, and reach etcd's metrics but not its data.
try_pod_on() {
  local member=etcd-0.$name.internal place
  place='{"spec": {"nodeSelector": {"kube-aws/role": "'$1'"}, "tolerations": [{"operator": "Exists"}]}}'
  kubectl run "on-$1" --image public.ecr.aws/docker/library/busybox --restart Never --overrides "$place" -- sh -c \
    "ip address | grep -F ' 100.64.' && wget -qO /dev/null http://$member:2381/metrics && ! nc -z -w 5 $member 2379"
  kubectl wait --for=jsonpath='{.status.phase}'=Succeeded "pod/on-$1" --timeout=10m
}
