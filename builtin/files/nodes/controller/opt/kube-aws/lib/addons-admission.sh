# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets work
# Keeps the manifests' own webhooks and admission policies from blocking an update or its rollback.

# remove_failed_admission deletes those that only the failed update has. They hold no data.
remove_failed_admission() {
  local entry type name
  compare 'entries | without($wanted)[] | select(is_admission and .trial and .cause != "update")' |
    while read -r entry; do
      IFS=$'\t' read -r type _ name < <(query 'address | @tsv' <<<"$entry")
      look_up "$type" default "$name" | query 'is_older_than($entry) | not' -e --argjson entry "$entry" >/dev/null &&
        delete_object "$type" default "$name" --wait=false >&2
    done
}

# restore_earlier_admission applies those that the failed update may have changed. A whole apply could spend all its
# time on an unreachable webhook before it came to them.
restore_earlier_admission() {
  local files
  mapfile -t files < <(query '.files[] | select(any(.objects[]; is_admission)) | .name' <"$work/index")
  compare entries >"$work/entries" || return
  objects_in "${files[@]}" | query 'select(is_admission and ([as_entry] | among($entries[0]) != []))' \
    --slurpfile entries "$work/entries" >"$work/admission.json"
  [[ ! -s $work/admission.json ]] || apply --filename "$work/admission.json" >/dev/null
}

# undo_admission runs in a rollback before the lock is taken, since the record's ConfigMap may be blocked too. No
# webhook can block these requests. A policy can block those for webhooks, which then succeed in the next pass.
undo_admission() {
  local etcd
  ! is_forward && [[ $(recorded applied) != "$hash" ]] && etcd=$(etcd_cluster_id) || return 0
  query 'was_restored($etcd) | not' -e --arg etcd "$etcd" <<<"$record" >/dev/null || return 0
  remove_failed_admission || true
  restore_earlier_admission || true
}

# relax_leaving_webhooks makes a webhook that awaits deletion fail open, because the update may take its server or its
# certificate away. A field manager of its own holds that setting, and gives it up if the webhook is wanted again.
relax_leaving_webhooks() {
  local manager=kube-aws-leaving
  compare 'entries | without($wanted) | map(select(.cause == "update"))' >"$work/leaving" &&
    live_webhooks |
    query '.items[] | {apiVersion, kind, metadata: {name: .metadata.name}} +
      if ([as_entry] | among($leaving[0]) != []) and (asks_to_be_kept | not) then
        {webhooks: [.webhooks[]? | {name, failurePolicy: "Ignore"}]}
      elif any(.metadata.managedFields[]?; .manager == $manager) then {}
      else empty end' --slurpfile leaving "$work/leaving" --arg manager "$manager" >"$work/webhooks.json" || return
  [[ ! -s $work/webhooks.json ]] || apply --field-manager "$manager" --filename "$work/webhooks.json" >/dev/null
}

# await_admission gives API servers a moment to pick up an update's webhooks and policies. If they block the record,
# this update then fails, and not the next one.
await_admission() {
  if is_forward && compare 'any($wanted[]; is_admission and (.builtin | not))' -e >/dev/null; then sleep 3; fi
}
