# shellcheck shell=bash disable=SC2154 # the caller sets hash and wait, and lib/addons-apply.sh sets work
# Tells the stack how the add-ons fared, and the operator which have failed.
source /opt/kube-aws/lib/addons-patience.sh

# quote_faults LIST prints what note_fault wrote, and sets culprit to the first manifest unless there is one.
quote_faults() {
  culprit=${culprit:-$(head -n 1 "$1" | cut -f 1)}
  cut -f 2- "$1"
}

# blame prints the hooks that have failed. If none has, it prints each manifest that the API server refuses, with its
# reasons, and what else is waited for. It sets culprit to the first manifest.
blame() {
  local name origin errors
  if [[ -s $work/failures ]]; then
    quote_faults "$work/failures"
    return
  fi
  while IFS=$'\t' read -r name origin; do
    [[ -f $work/manifests/$name ]] || continue # its hooks hold it
    errors=$(apply --dry-run=server --filename "$work/manifests/$name" 2>&1 >/dev/null) && continue
    culprit=${culprit:-$name}
    printf '%s: %s\n' "$origin" "${errors//$work\/manifests\//}"
  done < <(query '.files[] | select(.applies) | [.name, origin] | @tsv' <"$work/index")
  quote_faults "$work/holdups"
  if [[ -z $culprit ]]; then cat "$work/errors"; elif is_late; then name_unready_pods; fi
}

# report COMMAND... uploads the command's output for kube-aws to show, after a first line with this instance's id.
report() {
  culprit=''
  { echo "$INSTANCE_ID" && "$@"; } >"$work/report"
  tail -n +2 "$work/report" >&2
  s3_put_secret "logs/addons/$hash.log" "$work/report" || log 'cannot upload the report'
}

# send_verdict SUCCESS|FAILURE. The stack's events show a signal's id, so a failure uses
# the name of the manifest as its id.
send_verdict() {
  local name=${culprit//[^A-Za-z0-9._\/-]/-} id
  for id in ${name:+"${name:0:64}"} "$INSTANCE_ID"; do
    aws_call cloudformation SignalResource "StackName=$STACK_ID" "LogicalResourceId=$wait" \
      "UniqueId=$id" "Status=$1" >/dev/null && return
  done
  return 1
}
