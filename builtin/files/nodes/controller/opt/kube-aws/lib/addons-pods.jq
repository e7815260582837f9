# Reads the Jobs and the pods that the add-ons wait for.

# outcome reads a Job or a Pod. It gives "running", "succeeded", or "failed" with the reason.
def outcome:
  .status | ([.conditions[]? | select(.status == "True")] | INDEX(.type)) as $is
  | if .phase == "Succeeded" or $is.Complete then "succeeded"
    elif .phase == "Failed" or $is.Failed then ["failed", ($is.Failed // .).message // empty] | join(": ")
    else "running" end;

# These read a pod.
def container_states: .status | .initContainerStatuses[]?, .containerStatuses[]?;
def lacks_image:
  any(container_states; .state.waiting.reason | IN("ErrImagePull", "ImagePullBackOff", "InvalidImageName"));
def has_no_node: any(.status.conditions[]?; .reason == "Unschedulable");
def is_starting:
  (.status.phase | IN("Pending", "Running")) and all(.status.conditions[]?; .type != "Ready" or .status != "True")
  and all(container_states; .restartCount < 3) and (lacks_image | not);
