# shellcheck shell=bash
# The steps of e2e/real-aws that test the cluster's network.

close_network() {
  local member
  edit 'egress: nat' 'egress: none'
  kube-aws render stack
  exits 3 kube-aws update stack --yes

  append 'vpcEndpoints: {enabled: true}' downloads: '  fromAssetBucket: true'
  [[ -z ${MIRROR-} ]] || append "  kubernetes: $MIRROR/kubernetes" "  etcd: $MIRROR/etcd" "  cniPlugins: $MIRROR/cni"
  kube-aws pin --skip-images
  deploy
  expect_nodes "${to:?}"

  # The update removed the internet routes in its last step, so this is the first member to boot without one.
  member=$(members Etcd1Group)
  kube-aws nodes replace --yes "$member"
  within 15 replaced Etcd1Group 1 "$member"
  kube-aws etcd snapshot
}
