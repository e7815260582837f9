# shellcheck shell=bash
# Bash reads this before each of a node's scripts. It gives them the test's clock and its fake programs.

# rig_call PROGRAM ARGUMENT... has the test play a program. Standard input goes along if an argument is "-".
rig_call() {
  local socket input='' output errors status
  [[ " $* " != *' - '* ]] || IFS= read -rd '' input || true
  exec {socket}<>"/dev/tcp/127.0.0.1/$RIG_PORT" || exit 125
  printf '%s\0' "$RIG_SCRIPT" "$input" $# "$@" >&"$socket"
  { IFS= read -rd '' output && IFS= read -rd '' errors && read -r status rig_now; } <&"$socket" || exit 125
  exec {socket}>&-
  SECONDS=$((rig_now - ${rig_started:=$rig_now}))
  printf %s "$output"
  printf %s "$errors" >&2
  return "$status"
}

sleep() { rig_call sleep "$@"; }

date() {
  local now argument arguments=()
  rig_call now
  printf -v now '%(%F %T)T UTC' "$rig_now"
  for argument; do
    [[ ! $argument =~ [0-9]\ (second|minute|hour|day) ]] || argument="$now $argument"
    arguments+=("$argument")
  done
  command date -d "$now" "${arguments[@]}"
}

command_not_found_handle() { rig_call "$@"; }

# Once unset, SECONDS is an ordinary variable.
unset SECONDS
rig_call now
