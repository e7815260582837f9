# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq has variables too; advance and converge share these
# Waits for a hook's Job or Pod, and says why it has not succeeded.

# newest_pod NAMESPACE UID OBJECT prints a Pod itself, or the last that a Job has made.
newest_pod() {
  jq -ce 'select(.kind == "Pod")' <<<"$3" && return
  api GET "/api/v1/namespaces/$1/pods?labelSelector=batch.kubernetes.io%2Fcontroller-uid%3D$2" |
    jq -c '.items | max_by(.metadata.creationTimestamp) // empty'
}

# last_words POD prints the end of the log of a container that has failed, or else what the pod waits for.
last_words() {
  local path
  path=$(query '.metadata as $pod | [container_states]
    | first((.[] | select((.state.terminated // .lastState.terminated).exitCode > 0)), (.[] | select(.state.running)))
    | "\($pod.namespace // "default")/pods/\($pod.name)/log?tailLines=8&limitBytes=8000&container=\(.name)"
      + if .state.running and .restartCount > 0 then "&previous=true" else "" end' <<<"$1")
  [[ -n $path ]] && api GET "/api/v1/namespaces/$path" --max-time 5 >"$work/log" && grep . "$work/log" && return
  query 'first((.status.conditions[]? | select(.reason == "Unschedulable")),
      (container_states.state | .waiting // (.terminated | select(.exitCode > 0))), (.status | select(.reason)))
    | [.reason, .message // (.exitCode | values | "exit code \(.)")] | join(": ")' <<<"$1"
}

# last_warning NAMESPACE UID tells why a Job has no pod.
last_warning() {
  api GET "/api/v1/namespaces/$1/events?fieldSelector=type%3DWarning,involvedObject.uid%3D$2" |
    jq -r '.items[-1].message // empty'
}

# note_words NAMESPACE UID OBJECT keeps the last words in a file, since a Job that gives up may delete its pod.
note_words() {
  local pod said
  pod=$(newest_pod "$@") || return 0
  if [[ -n $pod ]]; then
    said=$(last_words "$pod") || true
    query lacks_image -e <<<"$pod" >/dev/null || hook_runs=true
  elif [[ ! -s $words ]]; then
    said=$(last_warning "$1" "$2") || true
  fi
  [[ -z ${said:-} ]] || run_masked "$work" print_error "$said" 2>"$words"
}

print_error() { printf '%s\n' "$1" >&2; }

# step_await TYPE NAMESPACE NAME fails until the hook has succeeded.
step_await() {
  local object uid result words hook="the hook ${1%%.*} $2/$3"
  object=$(look_up "$@") || return
  if [[ -z $object ]]; then
    move_run -2 # someone deleted it, so it starts again
    return
  fi
  result=$(query outcome <<<"$object") && uid=$(jq -r .metadata.uid <<<"$object") || return
  [[ $result != succeeded ]] || return 0
  words=$work/laid/$uid.words
  touch "$words"
  note_words "$2" "$uid" "$object"
  if [[ $result == running ]]; then
    note_fault "$work/holdups" "$file" "$hook has not ended"$'\n'"$(<"$words")"
  else
    note_fault "$work/failures" "$file" "$hook $result"$'\n'"$(<"$words")"
    amend 'spare_failed($asset[0]; $name; $digest)' --arg name "$release" --arg digest "$digest"
  fi
  return 1
}
