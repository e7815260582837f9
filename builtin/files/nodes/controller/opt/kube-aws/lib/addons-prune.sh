# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets work
# Deletes the objects that have left the manifests, or says why they stay.
source /opt/kube-aws/lib/addons-data.sh

# is_final reports whether nothing can roll back any more: the stack is at rest, and no group awaits a later stage.
is_final() {
  aws_call cloudformation DescribeStacks "StackName=$STACK_ID" | xml_json | jq -e '
    first(.. | objects | select(.StackStatus))
    | (.StackStatus | test("^(CREATE|UPDATE|UPDATE_ROLLBACK|IMPORT|IMPORT_ROLLBACK)_COMPLETE"))
      and all(.Parameters[]? | select(.ParameterKey | startswith("HeldVersions"));
        .ParameterValue // "" | contains(" unfinished=0:") | not)' >/dev/null
}

# fate ENTRY reads the object from standard input. It prints "delete", "forget", or the reason to leave the object.
fate() {
  query '.metadata.uid as $uid
    | if any($present[] | items; .metadata.uid == $uid) or asks_to_be_kept or .metadata.deletionTimestamp then "forget"
      elif $entry.cause == "restore" then "it came back with a restore of etcd"
      elif $entry.trial and is_older_than($entry) then "it was there before the update that added it to the manifests"
      elif type_name | IN("Namespace", "PersistentVolume", "PersistentVolumeClaim",
        "CustomResourceDefinition.apiextensions.k8s.io") then "deleting it would delete data"
      else (data_behind($data) | "deleting it could delete \(.)") // "delete" end' \
    --argjson entry "$1" --slurpfile present "$work/present" --slurpfile data "$work/data"
}

# retire ENTRY deletes or leaves an object, and takes it out of the record.
retire() {
  local type namespace name object why=''
  IFS=$'\t' read -r type namespace name < <(query 'address | @tsv' <<<"$1")
  object=$(look_up "$type" "$namespace" "$name") && why=$(fate "$1" <<<"$object") || return
  case $why in
  '' | forget) why='' ;;
  delete)
    why=''
    [[ $type != StatefulSet.apps ]] || release_claims "$namespace" "$name" || return
    delete_object "$type" "$namespace" "$name" --wait=false >&2 || return
    ;;
  *) log "leaving $type $name, because $why" ;;
  esac
  write_record 'forget($entry; $why)' --argjson entry "$1" --arg why "$why"
}

# retire_due FINAL goes on past an object that cannot be deleted yet. It stops if it loses the lock.
retire_due() {
  local due entry status=0
  due=$(compare 'entries | without($wanted) | reverse[] | select($final or .cause != "update")' \
    --argjson final "$1") || return
  [[ -n $due ]] || return 0
  # An object may still be in the manifests under another address, such as a cluster-wide one given a namespace.
  run_masked "$work" kubectl get --ignore-not-found --recursive --filename "$work/manifests" --output json |
    query 'items | {metadata: {uid: .metadata.uid}}' >"$work/present" && lock && find_data >"$work/data" || return
  while read -r entry; do
    lock || return
    retire "$entry" || status=1
  done <<<"$due"
  return "$status"
}

# prune FINAL retires what a rollback or a restore has left over and, if FINAL is true, what an update has dropped.
prune() {
  local status=0
  revise_record && lock || return
  retire_due "$1" && each_needed_workload follow_config || status=$?
  if $1 && ((status == 0)); then amend 'accept($wanted) | accept_runs($asset[0].releases)' || status=$?; fi
  publish
  unlock && return "$status"
}
