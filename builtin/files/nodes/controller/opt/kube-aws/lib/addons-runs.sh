# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets work
# Takes the steps that the render has listed for Helm's hooks and for Jobs. addons-runs.jq has the rules.
source /opt/kube-aws/lib/addons-await.sh

# adopted_releases names those that an earlier kube-aws applied just as they are now. It kept no runs.
adopted_releases() {
  local earlier
  earlier=$(recorded applied)
  if [[ -z $earlier || $earlier == "$hash" ]] ||
    compare 'runs as $runs | all($asset[0].releases[]; $runs[.name])' -e >/dev/null ||
    ! retry 10 fetch_asset "$earlier" "$work/earlier"; then
    echo '[]'
    return
  fi
  jq -c --slurpfile earlier "$work/earlier" 'INDEX(.files[]; .name) as $files | [$earlier[0].files[].text] as $texts
    | [.releases[]? | select(if .job then .tasks[0].text as $job | any($texts[]; . + "---" | contains($job + "---"))
      else all(.files[]; $files[.] | .whole // .text | IN($texts[])) end) | .name]' "$work/asset"
}

# clear_litter FORWARD deletes what the runs of a rolled-back update have left, so that none of it starts later.
clear_litter() {
  local type namespace name
  [[ $record == *litter* ]] || return 0
  compare 'runs | abandoned($asset[0].releases; $forward)[] | .litter[]? | @tsv' --argjson forward "$1" |
    while IFS=$'\t' read -r type namespace name; do
      delete_object "$type" "$namespace" "$name" --wait=false >&2 || true
    done
}

# Each step gets its task's TYPE NAMESPACE NAME, and finds its text in $task.

release_files() { query '.releases[] | select(.name == $name) | .files[]' --arg name "$release" <"$work/index"; }

step_intercept() { held=$(release_files | jq -Rnc --argjson held "$held" '$held - [inputs]') start_webhooks; }

# step_prepare applies a new release's namespaces and definitions, which its first hooks may need.
step_prepare() {
  local files
  mapfile -t files < <(release_files)
  objects_in "${files[@]}" | query 'select(.kind | IN("Namespace", "CustomResourceDefinition"))' >"$work/prepared.json"
  apply --filename "$work/prepared.json" >/dev/null
}

step_delete() { delete_object "$@" --timeout 60s >/dev/null; }

step_create() { apply --filename "$task" >/dev/null; }

# step_start leaves out a Job's time to live, so that its result stays until a controller has seen it.
step_start() {
  as_json "$task" | query 'items | del(.spec.ttlSecondsAfterFinished)' >"$work/started.json" &&
    apply --filename "$work/started.json" >/dev/null && log "started ${1%%.*} $2/$3"
}

# step_apply has nothing to do, since next_step offers it only once the release's manifests are in.
step_apply() { :; }

# advance RELEASE takes steps until one has to wait or fails.
advance() {
  local release=$1 step action file digest type namespace name task
  while true; do
    step=$(compare 'next_step($asset[0]; $name; $held)' --arg name "$release" --argjson held "$held") || return
    [[ -n $step ]] || return 0
    IFS=$'\t' read -r action file digest type namespace name <<<"$step"
    task=$work/laid/tasks/$digest.yaml
    if ! "step_$action" "$type" "$namespace" "$name" 2>"$work/step"; then
      [[ ! -s $work/step ]] || note_fault "$work/holdups" "$file" "${type%%.*} $namespace/$name: $(<"$work/step")"
      cat "$work/step" >&2
      return 0
    fi
    cat "$work/step" >&2
    move_run 1 && lock || return
  done
}

# move_run COUNT
move_run() { amend 'move_run($asset[0]; $name; $count)' --arg name "$release" --argjson count "$1"; }

# advance_releases fails until every release has taken its last step.
advance_releases() {
  local names name
  names=$(compare 'unfinished($asset[0])[].name') || return
  [[ -n $names ]] || return 0
  mapfile -t names <<<"$names"
  for name in "${names[@]}"; do advance "$name" || return; done
  compare 'unfinished($asset[0]) == []' -e >/dev/null
}
