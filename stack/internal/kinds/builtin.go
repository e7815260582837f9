package kinds

import (
	"maps"
	"slices"
	"strings"
)

// NewestMinor is the last minor of Kubernetes that the tables in this file describe.
const NewestMinor = 37

// stable has the kinds of each API that is on by default, as an API server's discovery lists them.
// A star marks a kind whose objects are in no namespace.
var stable = map[string]string{
	"v1": `Binding ComponentStatus* ConfigMap Endpoints Event LimitRange Namespace* Node* PersistentVolume*
		PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount`,
	"admissionregistration.k8s.io/v1": `MutatingAdmissionPolicy* MutatingAdmissionPolicyBinding*
		MutatingWebhookConfiguration* ValidatingAdmissionPolicy* ValidatingAdmissionPolicyBinding*
		ValidatingWebhookConfiguration*`,
	"apiextensions.k8s.io/v1":   "CustomResourceDefinition*",
	"apiregistration.k8s.io/v1": "APIService*",
	"apps/v1":                   "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
	"authentication.k8s.io/v1":  "SelfSubjectReview* TokenReview*",
	"authorization.k8s.io/v1": `LocalSubjectAccessReview SelfSubjectAccessReview* SelfSubjectRulesReview*
		SubjectAccessReview*`,
	"autoscaling/v1":                  "HorizontalPodAutoscaler",
	"autoscaling/v2":                  "HorizontalPodAutoscaler",
	"batch/v1":                        "CronJob Job",
	"certificates.k8s.io/v1":          "CertificateSigningRequest* ClusterTrustBundle* PodCertificateRequest",
	"coordination.k8s.io/v1":          "Lease",
	"discovery.k8s.io/v1":             "EndpointSlice",
	"events.k8s.io/v1":                "Event",
	"flowcontrol.apiserver.k8s.io/v1": "FlowSchema* PriorityLevelConfiguration*",
	"networking.k8s.io/v1":            "IPAddress* Ingress IngressClass* NetworkPolicy ServiceCIDR*",
	"node.k8s.io/v1":                  "RuntimeClass*",
	"policy/v1":                       "PodDisruptionBudget",
	"rbac.authorization.k8s.io/v1":    "ClusterRole* ClusterRoleBinding* Role RoleBinding",
	"resource.k8s.io/v1": `DeviceClass* DeviceTaintRule* ResourceClaim ResourceClaimTemplate
		ResourceSlice*`,
	"scheduling.k8s.io/v1": "PriorityClass*",
	"storage.k8s.io/v1": `CSIDriver* CSINode* CSIStorageCapacity StorageClass* VolumeAttachment*
		VolumeAttributesClass*`,
	"storagemigration.k8s.io/v1": "StorageVersionMigration*",
}

const notYet = NewestMinor + 1

// stableSince has the kinds of which a supported minor has an alpha or a beta version, with the minor in which each
// became stable. Both are from the files zz_generated.prerelease-lifecycle.go of k8s.io/api.
var stableSince = map[string]int{
	"ValidatingAdmissionPolicy": 30, "ValidatingAdmissionPolicyBinding": 30,
	"IPAddress": 33, "ServiceCIDR": 33,
	"DeviceClass": 34, "ResourceClaim": 34, "ResourceClaimTemplate": 34, "ResourceSlice": 34,
	"VolumeAttributesClass":   34,
	"MutatingAdmissionPolicy": 36, "MutatingAdmissionPolicyBinding": 36,
	"ClusterTrustBundle": 37, "DeviceTaintRule": 37, "PodCertificateRequest": 37, "StorageVersionMigration": 37,
	"CompositePodGroup": notYet, "LeaseCandidate": notYet, "PodGroup": notYet, "ResourcePoolStatusRequest": notYet,
	"Workload": notYet,
}

// IsBuiltinGroup reports whether Kubernetes alone could serve an API group. A CRD's group needs a dot.
func IsBuiltinGroup(group string) bool {
	return !strings.Contains(group, ".") || stable[group+"/v1"] != ""
}

// HasPrerelease reports whether some supported minor can be made to serve a kind in an alpha or a beta version.
func HasPrerelease(kind string) bool { return stableSince[kind] > 0 }

// StableSince returns the first minor with a stable version of a kind, or 0 for one that is older than all supported.
func StableSince(kind string) int { return stableSince[kind] }

// Of lists the kinds of a stable API version.
func Of(apiVersion string) []string {
	return strings.Fields(strings.ReplaceAll(stable[apiVersion], "*", ""))
}

// VersionsOf lists, sorted, the stable API versions that have a kind.
func VersionsOf(kind string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stable)), func(apiVersion string) bool {
		return !slices.Contains(Of(apiVersion), kind)
	})
}

func isClusterWide(group, kind string) bool {
	return slices.Contains(strings.Fields(stable[strings.TrimPrefix(group+"/v1", "/")]), kind+"*")
}
