# Makes the next ledger, the report and this turn's requests from the last ledger and the facts. Times are in seconds.
# Each step adds to one object, which starts with the facts.

include "apps";
include "rolls";
include "keeping";
include "leaving";
include "evictions";
include "gate";
include "requests";

# Only groups with the tag kube-aws:rolling drain. If a patch has removed the tag, a group's nodes still wait for the
# pacer, so such a group gets the default settings.
def draining_groups:
  .nodes as $known | $groups[]
  | select(.rolling or any($known[.instances[].id]; .labels["kube-aws/waiting"]))
  | .rolling //= {least: .min, signal: 900, drain: 600, balancers: 120};

def report:
  {
    at: .now, controller: .self, stopped, gates,
    leaving: [.leaving[] | {instance, group, since, state, pods: (.pods | length), why, blocked, kept}],
    moving: [.moves[] | {app, group: .away[0].group, since: .away[0].since, why, blocked}]
  };

def ledger:
  {
    at: .now, controller: .self, began: .stack.began, rolls, stopped, evicted, moved,
    asked: (.asked | map({uid, node, app, group, wanted})),
    busy: ([.leaving[], .moves[], .rolls[], .old[], .requests[], .nodes[].labels["kube-aws/waiting"] // empty] != []),
    moves: (.moves | map_values({app, wanted, away, at, blocked})),
    leaving: (.leaving | map_values({since, condemned, cordoned, started, at, excluded, blocked, kept, called}))
  };

# A drain that is blocked may stay so for hours.
def pause: if .rolls == {} and all(.leaving[], .moves[]; .blocked) and .leaving != {} then 10 else 0.2 end;

{
  now: $now, self: $self, pauseImage: ($pause | rtrimstr("\n")),
  last: $ledger[0], answers: $answers[0], stack: $stack[0],
  nodes: INDEX($nodes[1][]; .name), pods: $pods[1],
  owners: [$replicasets[1][], $statefulsets[1][]], balanced: any($services[1][]; .balanced)
}
| .groups = INDEX(draining_groups; .name)
| follow_rolls | note_evictions | count_apps | follow_moves
| find_kept | follow_leaving | choose_evictions
| judge_rolls | make_requests
| {ledger: ledger, report: report, pause: pause, requests, calls, news}
