# shellcheck shell=bash
# The steps of e2e/real-aws that test etcd and its snapshots.

# find_etcd does what a Prometheus would.
find_etcd() {
  local record=_etcd-metrics._tcp.${name:?}.internal
  kubectl run scraper --image public.ecr.aws/docker/library/busybox --restart OnFailure -- sh -c \
    "nslookup -type=SRV $record | grep etcd-2 && wget -q -O /dev/null http://etcd-2.$name.internal:2381/metrics"
  kubectl wait --for=jsonpath='{.status.phase}'=Succeeded pod/scraper --timeout=10m
  kubectl delete pod scraper
}

restore() {
  kubectl create configmap before
  kube-aws etcd snapshot | tee snapshot.log
  kubectl delete configmap before
  kube-aws etcd restore --yes "$(grep -o '[^ /]*-manual\.db' snapshot.log)"
  within 5 kubectl get configmap before
}

# hide_secrets checks that an update re-encrypts a snapshot with the cluster's KMS key.
hide_secrets() {
  local bucket copy=kube-aws/$AWS_REGION/${name:?}/etcd/snapshots/copy.db key
  bucket=$(stack "Parameters[?ParameterKey=='AssetBucket'].ParameterValue")
  aws s3api put-object --bucket "$bucket" --key "$copy" --body cluster.yaml --metadata note=kept
  kube-aws update stack --yes
  key=$(aws s3api head-object --bucket "$bucket" --key "$copy" --query '[SSEKMSKeyId, Metadata.note]' --output text)
  [[ $key == arn:*:key/*kept ]] || fail "the snapshot is not under the key with its metadata: $key"
  [[ $(aws s3api list-object-versions --bucket "$bucket" --prefix "$copy" --query 'length(Versions)') == 1 ]] ||
    fail "the snapshot's weaker copy is still stored"
  aws s3api delete-object --bucket "$bucket" --key "$copy"
}

grow_etcd() {
  rewrite sed '/^etcd:/,/^controller:/s/count: 3/count: 5/'
  insert '^etcd:' '  growFrom: 3'
  kube-aws render credentials
  kube-aws update credentials --yes
  deploy
  rewrite grep -v growFrom
  deploy
  replaced Etcd4Group 1 || fail "etcd has no fifth member"
  within 10 kube-aws status --check
  kubectl get configmap before
}
