# shellcheck shell=bash disable=SC2016,SC2034 # jq has variables too; callers use what the read_ functions set
# Which add-ons the stack asks for (the order), and which the cluster has (the record).

config_maps=/api/v1/namespaces/kube-system/configmaps
holder=$INSTANCE_ID/${0##*/}

describe_resource() { aws_call cloudformation DescribeStackResource "StackName=$STACK_ID" "LogicalResourceId=$1"; }

# current_order prints "HASH WAIT VERSION LAST_WAIT": the hash of the add-ons that the stack asks for, the logical id
# of the wait condition for them, the Kubernetes version that they are for, and any wait that follows the pools.
current_order() {
  describe_resource Addons | xml_values Metadata | jq -r '"\(.Hash) \(.Wait) \(.Kubernetes) \(.LastWait // "")"' |
    grep .
}

read_order() { order=$(current_order) && read -r hash wait version last_wait <<<"$order"; }

# status_of_resource LOGICAL_ID prints nothing for a resource that the stack does not have.
status_of_resource() {
  local reply
  if ! reply=$(describe_resource "$1" 2>&1) && [[ $reply != *ValidationError* ]]; then
    log "$reply"
    return 1
  fi
  xml_values ResourceStatus <<<"$reply"
}

# status_of_wait LOGICAL_ID prints the wait condition's status, or nothing until the controllers have rolled.
status_of_wait() { status_of_resource "$1" | sed -n '/^CREATE_/p'; }

# read_wait sets wait_status, and moves wait on to the last one once the first has passed. Between the two, the status
# is AFTER_POOLS.
read_wait() {
  wait_status=$(status_of_wait "$wait") || return
  [[ $wait_status == CREATE_COMPLETE && -n $last_wait ]] || return 0
  wait=$last_wait
  wait_status=$(status_of_wait "$wait") && wait_status=${wait_status:-AFTER_POOLS}
}

# The record is a ConfigMap with the hash that is applied, the objects that may exist, and who is applying.
# addons.jq and addons-runs.jq have its rules.
# Read it before the order: write_record then fails if another controller has acted on a newer one.
read_record() {
  record=$(api GET "$config_maps/kube-aws-addons") && return
  [[ $record == *'"NotFound"'* ]] || return
  record='{"metadata": {"name": "kube-aws-addons", "labels": {"app.kubernetes.io/managed-by": "kube-aws"}}}'
}

recorded() { jq -r --arg key "$1" '.data[$key] // ""' <<<"$record"; }

# These files are joined as text, because jq 1.8 crashes on some filters if one of them includes another.
definitions=$(cat /opt/kube-aws/lib/addons{,-runs,-pods}.jq)

# query FILTER JQ_ARGUMENT... is jq with those definitions.
query() { jq -rc "${@:2}" "$definitions $1"; }

# write_record FILTER JQ_ARGUMENT... sets was_overtaken if it fails because another controller has written first.
write_record() {
  local request=(PUT "$config_maps/kube-aws-addons") reply
  [[ $record == *resourceVersion* ]] || request=(POST "$config_maps")
  if ! reply=$(query "$@" <<<"$record" | api "${request[@]}" -H 'Content-Type: application/json' --data-binary @-); then
    [[ $reply != *'"Conflict"'* && $reply != *'"AlreadyExists"'* ]] || was_overtaken=true
    log "cannot write the ConfigMap kube-system/kube-aws-addons: $(jq -r .message <<<"$reply")"
    return 1
  fi
  record=$reply
}

# lock takes or extends the lock for 180 s. It fails if another controller has written the record since it was read.
lock() {
  write_record '.data += {holder: $holder, until: ($now + 180 | tostring)}' \
    --arg holder "$holder" --argjson now "$(date +%s)"
}

unlock() { write_record 'del(.data.until)'; }

# is_taken reports whether another script holds the lock.
is_taken() {
  jq -e --arg holder "$holder" --argjson now "$(date +%s)" \
    '.data.holder != $holder and (.data.until // "0" | tonumber) > $now' <<<"$record" >/dev/null
}

# is_ahead VERSION reports whether that Kubernetes is newer than this controller's, or than one of $controllers'.
is_ahead() {
  jq -e --arg own "$own_version" --arg wanted "$1" '
    def minor: split(".")[1] | tonumber;
    any($own, .[].status.nodeInfo.kubeletVersion // empty; minor < ($wanted | minor))' <<<"$controllers" >/dev/null
}

read_control_plane() { own_version=$(api GET /version | jq -er .gitVersion) && controllers=$(working_controllers); }
