# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets work
# Applies the manifests' ordinary objects, in as many passes as their webhooks and hooks need.

missing_namespaces=00-missing-namespaces.yaml

# note_progress FILTER JQ_ARGUMENT... also extends the lock, which outlasts one apply but not two.
note_progress() { amend "edit_progress($1)" "${@:2}" && lock; }

# hold_files takes out the manifests whose pre- hooks have yet to end, and names them in $held.
hold_files() {
  local name
  held=$(compare 'held_files($asset[0])') || return
  while IFS= read -r name; do rm -f "$work/manifests/$name"; done < <(jq -r '.[]' <<<"$held")
}

# create_namespaces uses a field manager of its own, so that a namespace keeps what an earlier manifest gave it.
create_namespaces() {
  local file=$work/laid/manifests/$missing_namespaces
  [[ ! -f $file ]] || apply --field-manager kube-aws-namespaces --filename "$file" >/dev/null
}

# A pod gets its role only as it is created, and API servers take a moment to pick up the policy.
apply_pod_roles() {
  [[ -f $work/manifests/01-pod-roles.yaml ]] || return 0
  apply --filename "$work/manifests/01-pod-roles.yaml" >&2 && sleep 5 && lock
}

# apply_together FINAL applies all that is not held. FINAL says that nothing will need to be applied again.
apply_together() {
  apply --recursive --filename "$work/manifests" >/dev/null && each_needed_workload follow_config || return
  await_admission
  note_progress '{hash, files: ([$asset[0].files[].name] - $held), final: $final}' \
    --argjson held "$held" --argjson final "$1"
}

# apply_singly goes on past a manifest that fails. The record notes those that apply, so a later pass skips them.
apply_singly() {
  local names name status=0 changed=false
  names=$(compare '(unapplied_files($asset[0]) - $held)[]' --argjson held "$held") || return
  while IFS= read -r name; do
    [[ -n $name ]] || continue
    if apply --filename "$work/manifests/$name" >/dev/null; then
      changed=true
      note_progress '.files += [$name]' --arg name "$name" || return
    else
      status=1
      lock || return
    fi
  done <<<"$names"
  ! $changed || each_needed_workload follow_config || return
  return "$status"
}

# has_progress FILTER
has_progress() { query "progress | $1" -e <<<"$record" >/dev/null; }

nothing_waits() { [[ $held == '[]' && ! -s $work/starting ]]; }

# apply_files fails until every manifest is in. Most are in after one apply. Otherwise the last step is to apply them
# all once more, so that each has passed every webhook, and the later of two copies of an object is in force.
apply_files() {
  local final=false status=0
  ! has_progress .final || return 0
  rm -f "$work/manifests/$missing_namespaces"
  if has_progress '.files == []'; then
    relax_leaving_webhooks && note_configs && create_namespaces && apply_pod_roles && start_webhooks || return
    if nothing_waits; then final=true; fi
    apply_together "$final" 2>/dev/null || lock || return # apply_singly repeats any errors
    ! has_progress .final || return 0
  else
    start_webhooks || return
  fi
  apply_singly || status=1
  widen_webhooks && ((status == 0)) && nothing_waits && apply_together true
}
