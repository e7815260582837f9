# shellcheck shell=bash
# The step of e2e/real-aws that tests the plugin amazon-vpc. A cluster's plugin cannot change, so it makes a second one.

vpc_addresses() (
  local zone version role
  zone=$(sed -n 's/^    availabilityZone: //p' cluster.yaml | head -n 1)
  cd "$(mktemp -d)" || exit
  name=${name:?}-vpc KUBECONFIG=$PWD/kubeconfig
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
)

# try_pod_on ROLE runs a pod that must have an address of its subnet, and reach etcd's metrics but not its data.
try_pod_on() {
  local member=etcd-0.$name.internal place
  place='{"spec": {"nodeSelector": {"kube-aws/role": "'$1'"}, "tolerations": [{"operator": "Exists"}]}}'
  kubectl run "on-$1" --image public.ecr.aws/docker/library/busybox --restart Never --overrides "$place" -- sh -c \
    "ip address | grep -F ' 100.64.' && wget -qO /dev/null http://$member:2381/metrics && ! nc -z -w 5 $member 2379"
  kubectl wait --for=jsonpath='{.status.phase}'=Succeeded "pod/on-$1" --timeout=10m
}
