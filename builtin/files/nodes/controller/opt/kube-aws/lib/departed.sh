# shellcheck shell=bash
# Deletes the Nodes of instances that are gone.
source /opt/kube-aws/lib/instances.sh

# silent_nodes prints the Nodes that are cordoned or not Ready, and whose kubelets have missed a heartbeat.
# A kubelet sends one every ten seconds.
silent_nodes() {
  local suspects
  suspects=$(node_states kube-aws%2Frole | awk '$2 != "Ready" && $1 ~ /^i-[0-9a-f]+$/ { print $1 }') || return
  [[ -n $suspects ]] || return 0
  api GET /apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases |
    jq -r --arg suspects "$suspects" --arg lately "$(date -u -d '15 seconds ago' +%FT%T)" \
      '($suspects | split("\n")) - [.items[] | select(.spec.renewTime > $lately).metadata.name] | .[]'
}

# Kubernetes keeps a deleted Node's pods for another minute, and a DaemonSet's rollout waits for them. Only a
# DaemonSet's pods have this label.
delete_daemon_pods() {
  api DELETE /api/v1/namespaces/kube-system/pods --get --data gracePeriodSeconds=0 \
    --data-urlencode "fieldSelector=spec.nodeName=$1" --data labelSelector=pod-template-generation >/dev/null
}

delete_departed_nodes() {
  local found silent live id
  found=$(silent_nodes) && [[ -n $found ]] || return 0
  mapfile -t silent <<<"$found"
  live=$(live_instances "${silent[@]}" | cut -d ' ' -f 1) || return
  for id in "${silent[@]}"; do
    if [[ $'\n'$live$'\n' != *$'\n'$id$'\n'* ]]; then
      api DELETE "/api/v1/nodes/$id" >/dev/null || continue
      log "deleted the Node of $id, which is gone"
      delete_daemon_pods "$id"
    fi
  done
}
