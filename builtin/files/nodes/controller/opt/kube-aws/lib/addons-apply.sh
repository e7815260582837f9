# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; the caller sets hash and wait_status
# Applies the add-ons that the stack asks for. It deletes nothing: addons-prune.sh does that later.
source /opt/kube-aws/lib/hide-secrets.sh
source /opt/kube-aws/lib/etcd-id.sh
source /opt/kube-aws/lib/addons-admission.sh
source /opt/kube-aws/lib/addons-config.sh

export KUBECONFIG=/etc/kubernetes/addon-manager.kubeconfig KUBECACHEDIR=/run/kube-aws/kubectl
work=/run/kube-aws/${0##*/}
mkdir -p "$work"
chmod 0700 "$work" # the manifests and kubectl's replies may hold Secrets

apply() {
  run_masked "$work" timeout 150 kubectl apply --server-side --force-conflicts --field-manager kube-aws "$@"
}

# look_up TYPE NAMESPACE NAME... prints the objects that exist. Their type may be gone too.
look_up() {
  kubectl get --ignore-not-found --output json --namespace "$2" -- "$1" "${@:3}" 2>"$work/lookup" && return
  grep -q "doesn't have a resource type" "$work/lookup" || { cat "$work/lookup" >&2 && return 1; }
}

# compare FILTER JQ_ARGUMENT... queries the record, with the manifests' objects in $wanted.
compare() {
  query "[\$asset[0].files[].objects[]] as \$wanted | $1" --slurpfile asset "$work/asset" "${@:2}" <<<"$record"
}

# amend FILTER JQ_ARGUMENT... changes only this script's copy of the record, which the next write stores.
amend() {
  local amended
  amended=$(compare "$@") && record=$amended
}

# unpack lays the manifests out in $work/manifests, with any that the node has itself on top.
unpack() {
  local name text
  if [[ ! -f $work/asset || $(sha256sum <"$work/asset") != "$hash "* ]]; then
    if ! s3_get "addons/$hash.json" >"$work/asset" || [[ $(sha256sum <"$work/asset") != "$hash "* ]]; then
      log "cannot fetch addons/$hash.json from S3"
      return 1
    fi
  fi
  rm -rf "$work/manifests"
  while IFS= read -r name && read -r text; do
    name=$work/manifests/$name
    mkdir -p "${name%/*}" && base64 --decode <<<"$text" >"$name" || return
  done < <(jq -r '.files[] | .name, (.text | @base64)' "$work/asset")
  [[ ! -d /etc/kubernetes/addons ]] || cp -RL /etc/kubernetes/addons/. "$work/manifests"
}

# labelled_objects starts the record in a cluster that has none yet. Only kube-aws's own objects have the label.
labelled_objects() {
  local kinds=apiservices,daemonsets,deployments,poddisruptionbudgets,services,configmaps,serviceaccounts
  kinds+=,rolebindings,roles,clusterrolebindings,clusterroles,storageclasses,csidrivers
  kinds+=,validatingadmissionpolicybindings,validatingadmissionpolicies
  kubectl get "$kinds" --all-namespaces --selector app.kubernetes.io/managed-by=kube-aws --output json |
    query '[.items[] | as_entry | select(.name != "kubelet-ca")]'
}

# is_forward reports whether an update is bringing these add-ons, and the stack has not yet accepted them.
is_forward() { [[ $wait_status != CREATE_COMPLETE ]]; }

revise_record() {
  local etcd forward=false
  etcd=$(etcd_cluster_id) || { log 'no member of etcd answers' && return 1; }
  ! is_forward || forward=true
  if [[ -n $(recorded objects) ]]; then echo null; else labelled_objects; fi >"$work/labelled" || return
  amend 'edit_entries($labelled[0] // .) | revise($wanted; $hash; $forward; $etcd; $now)' \
    --slurpfile labelled "$work/labelled" --arg hash "$hash" --argjson forward "$forward" --arg etcd "$etcd" \
    --argjson now "$(date +%s)"
}

# publish tells kube-aws which objects have yet to be deleted, and which are left in the cluster. With failed_at set,
# it also tells when the add-ons last failed to apply.
publish() {
  compare '{hash: $hash, pending: (entries | without($wanted) | map(select(.cause != "restore") | display_name)),
    left: (left | map({object: display_name, why})), failedAt: $failed}' \
    --arg hash "$hash" --argjson failed "${failed_at:-null}" >"$work/departures" &&
    retry 20 s3_put "health/${STACK_ID##*/}-addons.json" "$work/departures" && return
  log 'cannot report what is deleted'
}

# A pod gets its role only as it is created, and API servers take a moment to pick up the policy.
# The lock outlasts one apply but not two, so it is extended for the next.
apply_pod_roles() {
  [[ -f $work/manifests/01-pod-roles.yaml ]] || return 0
  apply --filename "$work/manifests/01-pod-roles.yaml" >&2 && sleep 5 && lock
}

# create_namespaces uses a field manager of its own, so that a namespace keeps what an earlier manifest gave it.
create_namespaces() {
  local file=$work/manifests/00-missing-namespaces.yaml
  [[ -f $file ]] || return 0
  apply --field-manager kube-aws-namespaces --filename "$file" >/dev/null && rm "$file"
}

apply_under_lock() {
  relax_leaving_webhooks && note_configs && create_namespaces && apply_pod_roles || return
  apply --recursive --filename "$work/manifests" >/dev/null && each_needed_workload follow_config || return
  await_admission
  publish
  write_record 'del(.data.until) | .data.applied = $hash' --arg hash "$hash"
}

claim_and_apply() {
  undo_admission
  revise_record && amend 'del(.data.applied)' && lock || return
  apply_under_lock && return
  unlock
  return 1
}

# converge applies what unpack has laid out. It writes any errors to $work/errors.
converge() {
  local status=0
  claim_and_apply 2>"$work/errors" || status=$?
  cat "$work/errors" >&2
  ((status == 0)) && log "applied the add-ons ${hash:0:12}"
}
