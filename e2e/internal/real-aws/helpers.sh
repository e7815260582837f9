# shellcheck shell=bash
# Helpers of e2e/real-aws.

# shellcheck disable=SC2034 # the steps use it
tools_image=public.ecr.aws/aws-cli/aws-cli

heading() { printf '\n== %s (at %d min)\n' "$*" $((SECONDS / 60)); }
fail() { echo "real-aws: $*" >&2 && exit 1; }
stack() { aws cloudformation describe-stacks --stack-name "${name:?}" --query "Stacks[0].$1" --output text; }

# step FUNCTION DESCRIPTION
step() {
  heading "$1: $2"
  "$1"
}

# rewrite COMMAND... passes cluster.yaml through a filter, which must change it.
rewrite() {
  "$@" <cluster.yaml >cluster.yaml.new
  ! cmp -s cluster.yaml cluster.yaml.new || fail "cluster.yaml has nothing for this to change: $*"
  mv cluster.yaml.new cluster.yaml
}

edit() { rewrite sed "s|$1|$2|"; }
append() { printf '%s\n' "$@" >>cluster.yaml; }

# insert PATTERN LINE adds a line after the one that matches.
# shellcheck disable=SC2016 # the dollar is awk's
insert() { rewrite awk -v pattern="$1" -v line="$2" '{ print } $0 ~ pattern { print line }'; }

deploy() {
  kube-aws render stack
  kube-aws update stack --yes
}

rolls_back() {
  kube-aws render stack
  exits 1 kube-aws update stack --yes
  [[ $(stack StackStatus) == UPDATE_ROLLBACK_COMPLETE ]] || fail "the stack did not roll back"
}

# within MINUTES COMMAND... repeats the command until it succeeds.
within() {
  for _ in $(seq $(($1 * 6))); do
    "${@:2}" && return
    sleep 10
  done
  fail "after $1 minutes, this still fails: ${*:2}"
}

# exits CODE COMMAND... checks the exit code of the command.
exits() {
  local code=0
  "${@:2}" || code=$?
  [[ $code == "$1" ]] || fail "${*:2} exited with $code, not $1"
}

# group LOGICAL_ID QUERY prints a field of an Auto Scaling group.
group() {
  aws autoscaling describe-auto-scaling-groups \
    --auto-scaling-group-names "$(stack "Outputs[?OutputKey=='$1Name'].OutputValue")" \
    --query "AutoScalingGroups[0].$2" --output text
}

# members LOGICAL_ID... prints the groups' instances that are in service, a line each.
members() {
  local id
  for id in "$@"; do
    group "$id" "Instances[?LifecycleState=='InService'].[InstanceId]"
  done | sort
}

# replaced LOGICAL_ID COUNT INSTANCE... succeeds if the group has COUNT instances in service, and none of those named.
replaced() {
  local now instance
  now=$(members "$1")
  for instance in "${@:3}"; do
    [[ $now != *"$instance"* ]] || return
  done
  (($(wc -w <<<"$now") == $2))
}

# pool_user_data prints what the pool's next instance would boot from.
pool_user_data() {
  local template version
  read -r template version < <(group PoolGeneralGroup 'LaunchTemplate.[LaunchTemplateId,Version]')
  aws ec2 describe-launch-template-versions --launch-template-id "$template" --versions "$version" \
    --query 'LaunchTemplateVersions[0].LaunchTemplateData.UserData' --output text
}

all_ready_on() {
  [[ $(kubectl get nodes -o jsonpath='{.items[*].status.nodeInfo.kubeletVersion}' | tr ' ' '\n' | sort -u) == "$1" ]] &&
    kubectl wait --for=condition=Ready nodes --all --timeout=5s
}

# The Node of an instance that has ended lingers for a moment.
expect_nodes() { within 15 all_ready_on "$1"; }

finish() {
  if [[ $? != 0 && -n ${KEEP-} ]]; then
    echo "The cluster is still up, and billed. To remove it: kube-aws destroy --dir $PWD" >&2
  else
    heading Destroy
    kube-aws destroy --yes || fail "the cluster may still be up, and billed: kube-aws destroy --dir $PWD"
  fi
}
