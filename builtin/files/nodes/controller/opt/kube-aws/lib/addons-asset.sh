# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; the caller sets hash, and lib/addons-apply.sh work
# Fetches the add-ons' asset, and lays it out in $work.

# fetch_asset HASH FILE
fetch_asset() {
  s3_get "addons/$1.json" >"$2" && [[ $(sha256sum <"$2") == "$1 "* ]] && return
  log "cannot fetch addons/$1.json from S3"
  return 1
}

# lay_out writes a file for each manifest and each task, and an index that is quick to read because it lacks their text.
lay_out() {
  local name text
  laid_out=''
  rm -rf "$work/laid"
  fetch_asset "$hash" "$work/asset" || return
  while IFS= read -r name && read -r text; do
    name=$work/laid/$name
    mkdir -p "${name%/*}" && base64 --decode <<<"$text" >"$name" || return
  done < <(jq -r '(.files[] | select(.text != "") | .name |= "manifests/\(.)"),
    (.releases[]?.tasks[] | .name = "tasks/\(.digest).yaml") | .name, (.text | @base64)' "$work/asset")
  jq '.releases //= [] | .files[] |= (.applies = (.text != "" and .objects != []) | del(.text, .whole))
    | del(.releases[].tasks[].text)' "$work/asset" >"$work/index" && laid_out=$hash
}

# unpack puts a fresh copy of the manifests in $work/manifests, with any that the node has itself on top.
unpack() {
  [[ ${laid_out:-} == "$hash" ]] || lay_out || return
  rm -rf "$work/manifests"
  cp -R "$work/laid/manifests" "$work/manifests" || return
  [[ ! -d /etc/kubernetes/addons ]] || cp -RL /etc/kubernetes/addons/. "$work/manifests"
}

# as_json FILE prints a manifest's objects. It fails, after it has printed the rest, if a kind is not known yet.
as_json() { run_masked "$work" kubectl create --dry-run=client --validate=false --output json --filename "$1"; }

# objects_in NAME... prints the objects of those manifests whose kinds are known.
objects_in() {
  local name
  for name in "$@"; do as_json "$work/laid/manifests/$name" 2>/dev/null || true; done | query items
}
