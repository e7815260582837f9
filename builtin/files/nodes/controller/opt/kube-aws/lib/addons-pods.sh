# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets work
# Judges the new pods of the workloads that the cluster needs.

# needs_proof reads a workload from standard input, and reports whether none of its new pods is known to be ready.
# The first pods of a new cluster are left to its nodes' own checks.
needs_proof() {
  [[ -n $(query '.metadata.generation as $generation | select(.spec.updateStrategy.type != "OnDelete") | .status
    | (.desiredNumberScheduled // .replicas // 0) as $all
    | (.updatedNumberScheduled // .updatedReplicas // 0) as $updated
    | select(.observedGeneration < $generation
      or ($all > 0 and $updated <= $all - (.numberAvailable // .availableReplicas // 0)))') ]] &&
    [[ $(stack_status) != CREATE_IN_PROGRESS ]]
}

# may_be_renamed reads a workload from standard input, and reports whether it is new while one of its kind awaits
# deletion. That one may hold a host port that the new pods need, and it goes only after the verdict.
may_be_renamed() {
  compare '($workload | as_entry) as $entry | entries
    | any(among([$entry])[]; .trial) and any(without($wanted)[]; .kind == $entry.kind)' \
    -e --argjson workload "$(jq -c '{apiVersion, kind, metadata: (.metadata | {namespace, name})}')" >/dev/null
}

# pod_fault WORKLOAD SECONDS prints why a new pod has failed, or "wait" if it is too early to tell. A pod gets three
# minutes, or eight while its image is pulled. One that keeps stopping fails at once, so that an old pod has little time
# in which to restart with the same configuration. A pod that only lacks room is no failure.
pod_fault() {
  local status
  status=$(jq -c '{namespace: .metadata.namespace, selector: (.spec.selector
      | [(.matchLabels // {} | to_entries[] | "\(.key)=\(.value)"),
        (.matchExpressions[]? | select(.operator == "In") | "\(.key) in (\(.values | join(",")))")] | join(",")),
    updated: (if .status.observedGeneration < .metadata.generation then 0
      else .status | .updatedNumberScheduled // .updatedReplicas // 0 end)}' <<<"$1") || return
  api GET "$(jq -r '@uri "/api/v1/namespaces/\(.namespace)/pods?labelSelector=\(.selector)"' <<<"$status")" | jq -r \
    --argjson workload "$status" --argjson waited "$2" '
    def is_starting: .restartCount == 0 and (.state.waiting.reason | IN("ContainerCreating", "PodInitializing"));
    # A log mixes two streams in no fixed order, so the error need not be its last line.
    def why: [.state.waiting.reason // "it is not ready",
      ((.state.terminated // .lastState.terminated).message // .state.waiting.message // empty
        | rtrimstr("\n") | split("\n")[-3:] | join(" | "))] | join(": ");
    [.items | map(select(.metadata.deletionTimestamp | not)) | sort_by(.metadata.creationTimestamp) | reverse
      | .[:$workload.updated][] | .metadata.name as $pod
      | .status | .initContainerStatuses[]?, .containerStatuses[]? | select(.ready | not) | .pod = $pod]
    | first(.[] | select(.restartCount >= 3 or $waited >= (if is_starting then 480 else 180 end))
        | "the pod \(.pod) does not start: \(why)")
      // if $waited < 180 or . != [] then "wait" else empty end'
}

# judge_workload TYPE NAMESPACE NAME prints "FILE<tab>SOURCE: FAULT" for its manifest and those of its ConfigMaps.
judge_workload() {
  local workload fault
  workload=$(look_up "$@") || return
  needs_proof <<<"$workload" && ! may_be_renamed <<<"$workload" || return 0
  fault=$(pod_fault "$workload" "$waited") || return
  [[ $fault != wait ]] || undecided=true
  [[ -n $fault && $fault != wait ]] || return 0
  query 'def files_with($entries): $asset[0].files | reverse[] | select(.objects | among($entries) != []);
    def line($text): "\(.name)\t\(origin): \($text)";
    first(files_with([as_entry])) as $own | ($own | line($fault)),
    (config_maps[] as $name | first(files_with([as_entry + {apiVersion: "v1", kind: "ConfigMap", name: $name}]))
      | select(.name != $own.name) | line("that pod is configured by the ConfigMap \($name)"))' \
    --slurpfile asset "$work/index" --arg fault "$fault" <<<"$workload"
}

# judge_pods SECONDS_WAITED writes any faults to $work/faults. It fails if it is too early to tell.
judge_pods() {
  local waited=$1 undecided=false
  each_needed_workload judge_workload >"$work/faults" && { [[ -s $work/faults ]] || ! $undecided; }
}

# blame_pods prints the faults, and sets culprit to the last manifest, since the user's own come last.
# shellcheck disable=SC2034 # send_verdict reads culprit
blame_pods() {
  culprit=$(tail -n 1 "$work/faults" | cut -f 1)
  cut -f 2- "$work/faults"
}
