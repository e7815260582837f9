# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; lib/addons-apply.sh sets work
# Brings new webhooks in before the objects that they check, without letting them block what their servers need.
#
# A webhook on Kubernetes' own kinds gets a match condition that narrows it to the apps' namespaces. A field manager of
# its own holds that condition, and gives it up once the server is ready.

starting_manager=kube-aws-starting

live_webhooks() {
  kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations --show-managed-fields --output json
}

# read_webhooks writes the configurations that the cluster lacks to $work/absent, and those that are still starting
# to $work/starting. It skips those of held manifests.
read_webhooks() {
  : >"$work/absent"
  : >"$work/starting"
  query '.webhooks[]? | select(.file | IN($held[]) | not)' --argjson held "$held" <"$work/index" >"$work/due" || return
  [[ -s $work/due ]] || return 0
  live_webhooks >"$work/live" || return
  query 'without([$live[0].items[] | as_entry])[]' --slurp --slurpfile live "$work/live" <"$work/due" >"$work/absent" &&
    query '. as $own | $live[0].items[] | select((as_entry | key) == ($own | key))
      | [.metadata.managedFields[]?.manager] as $managers | select($manager | IN($managers[]))
      | $own + {applied: ("kube-aws" | IN($managers[])),
        uncertified: [.webhooks[]? | select(.clientConfig.caBundle // "" | length <= 4) | .name]}' \
      --slurpfile live "$work/live" --arg manager "$starting_manager" <"$work/due" >"$work/starting"
}

start_webhooks() {
  local files
  read_webhooks || return
  [[ -s $work/absent ]] || return 0
  mapfile -t files < <(jq -rs 'map(.file) | unique[]' "$work/absent")
  objects_in "${files[@]}" | query 'INDEX($absent[]; key)[as_entry | key] as $own | select($own)
    | (.webhooks[]? | select($own.servers[.name]) | .matchConditions) +=
      [{name: "kube-aws-starting", expression: $asset[0].appRequests}]' \
    --slurpfile absent "$work/absent" --slurpfile asset "$work/index" >"$work/webhooks.json" || return
  [[ -s $work/webhooks.json ]] || return 0
  apply --field-manager "$starting_manager" --filename "$work/webhooks.json" >/dev/null && lock && read_webhooks
}

# has_endpoint NAMESPACE SERVICE
has_endpoint() {
  api GET "/apis/discovery.k8s.io/v1/namespaces/$1/endpointslices?labelSelector=kubernetes.io%2Fservice-name%3D$2" |
    jq -e 'any(.items[].endpoints[]?; .conditions.ready != false)' >/dev/null
}

# webhook_obstacle CONFIGURATION prints why one of its narrowed webhooks cannot answer yet.
webhook_obstacle() {
  local name namespace service uncertified
  while IFS=$'\t' read -r name namespace service uncertified; do
    if ! has_endpoint "$namespace" "$service"; then
      echo "the webhook $name has no ready pod behind the Service $namespace/$service"
    elif $uncertified; then
      echo "the webhook $name has no caBundle"
    fi
  done < <(jq -r '.uncertified as $uncertified | .servers // {} | to_entries[]
    | [.key, .value.namespace, .value.name, (.key | IN($uncertified[]))] | @tsv' <<<"$1")
}

# widen_webhooks lifts the condition from the configurations whose servers are ready.
widen_webhooks() {
  local configuration obstacle
  [[ -s $work/starting ]] || return 0
  read_webhooks || return
  while read -r configuration; do
    obstacle=$(webhook_obstacle "$configuration")
    if [[ -n $obstacle ]]; then
      note_fault "$work/holdups" "$(jq -r .file <<<"$configuration")" "${obstacle%%$'\n'*}"
    elif jq -e .applied <<<"$configuration" >/dev/null; then # otherwise no manager would be left to hold its webhooks
      jq '{apiVersion, kind, metadata: {name}}' <<<"$configuration" |
        apply --field-manager "$starting_manager" --filename - >/dev/null || return
    fi
  done <"$work/starting"
  read_webhooks
}
