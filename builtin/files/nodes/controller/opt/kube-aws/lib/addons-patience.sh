# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets the variables
# Decides, after a pass that left something undone, whether to wait, to let the pools go first, or to give up.

# is_late reports whether the manifests have something that may need a running pod.
is_late() { jq -e .late "$work/index" >/dev/null; }

# is_refused PATTERN looks among the errors. None is final while hooks hold a manifest, which may have a newer CRD.
is_refused() { [[ $held == '[]' ]] && grep -qE "$1" "$work/errors"; }

is_invalid() { is_refused 'is invalid|typed patch object|error parsing'; }

# users_pods prints the pods in the namespaces of the user's manifests. CoreDNS may rightly lack room for a replica.
users_pods() {
  local paths
  mapfile -t paths < <(jq -r '[.files[].objects[] | select(.builtin | not) | .namespace // "default"] | unique[]
    | @uri "/api/v1/namespaces/\(.)/pods"' "$work/index")
  api_curl "${paths[@]/#/$API_SERVER}" |
    jq -c '.items[]? | select(.metadata | .deletionTimestamp or .labels["k8s-app"] == "kube-dns" | not)'
}

# has_pod FILTER reads every pod, since a pipe that is closed early would fail.
has_pod() { users_pods | query "any($1)" --slurp -e >/dev/null; }

name_unready_pods() {
  users_pods | query 'limit(3; .[] | select(.status.phase != "Succeeded") | .metadata as $pod
    | first((.status.conditions[]? | select(.reason == "Unschedulable").message),
      (container_states | select(.ready or .state.terminated | not) | .state.waiting.reason // "it is not ready"))
    | "meanwhile, the pod \($pod.namespace)/\($pod.name) does not run: \(.)")' --slurp || true
}

# only_late_part_is_left reports whether nodes can start on what is applied, and the rest may yet work.
only_late_part_is_left() {
  is_late && ! is_invalid && [[ ! -s $work/failures ]] &&
    compare 'unapplied_files($asset[0]) as $left
      | all($asset[0].files[] | select(any(.objects[]; .builtin)); .name | IN($left[]) | not)' -e >/dev/null
}

# needs_pools reports whether the first wait should pass, so that the pools start or roll before the last one.
needs_pools() {
  [[ -n $last_wait && $wait != "$last_wait" ]] && only_late_part_is_left &&
    { [[ $(stack_status) == CREATE_IN_PROGRESS ]] || has_pod has_no_node; }
}

# lacks_workers reports whether the rest needs a worker in a cluster that has none, and whose stack brings none.
lacks_workers() {
  local workers
  [[ -z $last_wait ]] && only_late_part_is_left && has_pod has_no_node &&
    workers=$(node_states '%21node-role.kubernetes.io%2Fcontrol-plane') && [[ -z $workers ]]
}

# is_hopeless reports whether to stop trying. An invalid manifest gets 15 seconds, and most errors get two minutes.
# Those do not count while a hook runs or a pod starts, until 15 minutes have passed since anything was achieved.
is_hopeless() {
  local progress stuck
  ! $was_overtaken || return
  [[ ! -s $work/failures ]] || return 0
  progress="$(recorded progress) $(recorded runs)"
  [[ $progress == "${last_progress:-}" ]] || last_progress=$progress stuck_since=$SECONDS failing_since=''
  stuck=$((SECONDS - stuck_since))
  if ((stuck >= 900)) || { ((stuck >= 15)) && is_invalid; }; then return 0; fi
  if is_late && ! is_refused 'denied the request' && { $hook_runs || has_pod is_starting; }; then
    failing_since=''
    return 1
  fi
  ((SECONDS - ${failing_since:=$SECONDS} >= 120))
}
