# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; the caller sets hash and wait_status
# Applies the add-ons that the stack asks for. What has left them stays until addons-prune.sh deletes it.
source /opt/kube-aws/lib/hide-secrets.sh
source /opt/kube-aws/lib/etcd-id.sh
source /opt/kube-aws/lib/addons-asset.sh
source /opt/kube-aws/lib/addons-admission.sh
source /opt/kube-aws/lib/addons-webhooks.sh
source /opt/kube-aws/lib/addons-config.sh
source /opt/kube-aws/lib/addons-files.sh
source /opt/kube-aws/lib/addons-runs.sh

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

# delete_object TYPE NAMESPACE NAME FLAG... kubectl warns if it is given a namespace for an object that has none.
delete_object() {
  local flags=("${@:4}")
  [[ $2 == default ]] || flags+=(--namespace "$2")
  kubectl delete --ignore-not-found "${flags[@]}" -- "$1" "$3"
}

# compare FILTER JQ_ARGUMENT... queries the record, with the manifests' objects in $wanted.
compare() {
  query "[\$asset[0].files[].objects[]] as \$wanted | $1" --slurpfile asset "$work/index" "${@:2}" <<<"$record"
}

# amend FILTER JQ_ARGUMENT... changes only this script's copy of the record, which the next write stores.
amend() {
  local amended
  amended=$(compare "$@") && record=$amended
}

# note_fault LIST MANIFEST TEXT adds to a list in which each line is "MANIFEST<tab>TEXT". The text may have more lines.
note_fault() {
  query 'first(.files[] | select(.name == $name) | origin) as $origin | $text | split("\n") | map(select(. != ""))
    | "\($origin): \(.[0])", "  \(.[1:][])" | "\($name)\t\(.)"' --arg name "$2" --arg text "$3" <"$work/index" >>"$1"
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
  local etcd adopted forward=false
  etcd=$(etcd_cluster_id) || { log 'no member of etcd answers' && return 1; }
  ! is_forward || forward=true
  if [[ -n $(recorded objects) ]]; then echo null; else labelled_objects; fi >"$work/labelled" || return
  adopted=$(adopted_releases) && clear_litter "$forward" || return
  amend 'edit_entries($labelled[0] // .) | revise_runs($asset[0]; $forward; $adopted)
    | revise($wanted; $hash; $forward; $etcd; $now)' \
    --slurpfile labelled "$work/labelled" --arg hash "$hash" --argjson forward "$forward" --arg etcd "$etcd" \
    --argjson adopted "$adopted" --argjson now "$(date +%s)"
}

# publish tells kube-aws which objects have yet to be deleted, and which are left in the cluster. With failed_at set,
# it also tells when the add-ons last failed to apply, which manifests are not in, and whether that is for want of a
# worker.
publish() {
  compare '{hash: $hash, pending: (entries | without($wanted) | map(select(.cause != "restore") | display_name)),
    left: (left | map({object: display_name, why})), failedAt: $failed}
    + if $failed then {unapplied: outstanding($asset[0]), needsWorker: $worker} else {} end' --arg hash "$hash" \
    --argjson failed "${failed_at:-null}" --argjson worker "${needs_worker:-false}" >"$work/departures" &&
    retry 20 s3_put "health/${STACK_ID##*/}-addons.json" "$work/departures" && return
  log 'cannot report what is deleted'
}

apply_under_lock() {
  local status=0
  hold_files || return
  apply_files || status=1
  # Hooks need their namespaces and their pods' roles, but another manifest's error must not stop them.
  has_progress '.files != []' && advance_releases && ((status == 0)) || return
  publish
  write_record 'del(.data.until, .data.progress) | .data.applied = $hash' --arg hash "$hash"
}

claim_and_apply() {
  undo_admission
  revise_record && amend 'begin_progress($hash)' --arg hash "$hash" && lock || return
  apply_under_lock && return
  unlock
  return 1
}

# converge makes one pass over what unpack has laid out, and fails unless all is done. It writes kubectl's errors to
# $work/errors, the hooks that have failed to $work/failures, and what else it waits for to $work/holdups.
# shellcheck disable=SC2034 # addons-patience.sh reads these variables
converge() {
  local status=0
  hook_runs=false was_overtaken=false held='[]'
  : >"$work/failures"
  : >"$work/holdups"
  claim_and_apply 2>"$work/errors" || status=$?
  cat "$work/errors" >&2
  ((status == 0)) && log "applied the add-ons ${hash:0:12}"
}
