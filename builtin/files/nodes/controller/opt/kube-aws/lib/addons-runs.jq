# The rules of the record's keys `progress` and `runs`, with which any controller can go on where another stopped.
#
# `progress` exists while the add-ons with its `hash` are partly applied. It lists the `files` that are in.
#
# `runs` has an entry for each of the asset's releases, which are charts with hooks, and Jobs:
#
#   digest       the version of the release that has run, or is running
#   event, step  until it has run: "install" or "upgrade", and the index of the next of that event's steps
#   trial        true until the update that brought this version is final
#   before       the entry that a rollback restores
#   litter       the objects that a rollback deletes

def progress: .data.progress // "{}" | fromjson;
def edit_progress(edit): .data.progress = (progress | edit | tojson);

def begin_progress($hash):
  if .data.applied or progress.hash != $hash then edit_progress({hash: $hash, files: []}) else . end
  | del(.data.applied);

def unapplied_files($asset): [$asset.files[] | select(.applies) | .name] - progress.files;

def runs: .data.runs // "{}" | fromjson;
def edit_runs(edit): .data.runs = (runs | edit | tojson) | del(.data.runs | select(. == "{}"));

# abandoned reads the runs, and keeps those of an update that has rolled back.
def abandoned($releases; $forward):
  INDEX($releases[]; .name) as $wanted
  | with_entries(select(($forward | not) and .value.trial and .value.digest != $wanted[.key].digest));

# is_known reports whether the cluster has a release, given the objects that it had before. A chart may take over a
# namespace or a definition, and still be new.
def is_known($asset; $had):
  if .job then .tasks else [.files[] as $name | $asset.files[] | select(.name == $name) | .objects[]] end
  | map(select(.kind | IN("Namespace", "CustomResourceDefinition") | not)) | among($had) != [];

# first_run is the entry for a version that has none. One that only has another name has run already.
def first_run($runs; $is_known):
  .digest as $digest | $runs[.name] as $earlier
  | first($runs[] | select($earlier == null and .digest == $digest) | del(.trial, .before, .litter))
    // {digest, step: 0, event: ($earlier.event // if $earlier or $is_known then "upgrade" else "install" end)};

# revise_runs must come before revise, which adds the new objects. $adopted names releases that count as run.
def revise_runs($asset; $forward; $adopted):
  (entries | map(select(.cause != "rollback"))) as $had
  | edit_runs(. + (abandoned($asset.releases; $forward) | map_values(.before)) | map_values(values)
    | . as $runs
    | reduce ($asset.releases[] | select(.digest != $runs[.name].digest)) as $release (.;
      .[$release.name] |=
        if . == null and ($release.name | IN($adopted[])) then $release | {digest}
        else ($release | first_run($runs; is_known($asset; $had)))
          + if $forward then {trial: true, before: del(.trial, .before, .litter)} else {} end end));

# accept_runs is accept for the runs.
def accept_runs($releases):
  edit_runs(with_entries(select(.key | IN($releases[].name)) | .value |= del(.trial, .before, .litter)));

# unfinished lists the releases that have steps left, each with those as `remaining`.
def unfinished($asset):
  runs as $runs | [$asset.releases[] | $runs[.name] as $run | select($run.event)
    | .remaining = .steps[$run.event][$run.step:]];

def held_files($asset): [unfinished($asset)[] | select(any(.remaining[1:][]; .action == "apply")) | .files[]];

# next_step prints nothing if the release has ended, or waits for its manifests. $held are those that this pass held.
def next_step($asset; $name; $held):
  unfinished($asset) as $all | (unapplied_files($asset) + [$all[] | select(.job) | .files[]]) as $unapplied
  | $all[] | select(.name == $name) | .remaining[0] as $step
  | (if .job then $held elif $step.action == "apply" then $held + $unapplied else [] end) as $missing
  | select(.files - $missing == .files)
  | .tasks[$step.task // 0] | [$step.action, .file, .digest] + address | @tsv;

# move_run goes on by that many steps. Litter is a Job that is not a hook, or else the hook that is running and those
# that would have been deleted after it.
def move_run($asset; $name; $count):
  first($asset.releases[] | select(.name == $name)) as $release
  | edit_runs(.[$name] |= (.step += $count | $release.steps[.event][.step] as $next
    | .litter = [$release.tasks | to_entries[]
      | select($release.job or ($next and .value.transient) or ($next.action == "await" and $next.task == .key))
      | .value | address]
    | if $next then . else del(.event, .step) end));

# spare_failed leaves a hook that has failed for the operator to look at, unless its delete policy says otherwise.
def spare_failed($asset; $name; $digest):
  [$asset.releases[].tasks[] | select(.digest == $digest and (.deleteOnFailure | not)) | address] as $spared
  | edit_runs(.[$name].litter |= (. // []) - $spared);

def origin: .source // "rendered/addons/\(.name)";

# outstanding names the manifests that are not applied in full.
def outstanding($asset):
  (unapplied_files($asset) + [unfinished($asset)[].files[]]) as $names
  | [$asset.files[] | select(.name | IN($names[])) | origin];
