package guard

import (
	"slices"

	"kube-aws/stack/plan/internal/model"
)

// checks lists every check under the updates that it applies to. Findings are shown in this order.
var checks = []struct {
	when func(*review) bool
	run  []func(*review)
}{
	{always, []func(*review){checkTransforms, checkRegistryLogins, checkManifests}},
	{creates, []func(*review){checkSkew, checkNewCluster, warnOfNewClusterFaults}},
	{updates, []func(*review){checkDepartures, checkFixedSettings, checkVPCRanges, checkEtcdMembers, checkProtected}},
	{updatesNodes, []func(*review){checkVersions, checkSkew, checkVolumeGrowth}},
	{keepsFoundations, []func(*review){
		checkNodeConfigs,
		checkOptions,
		checkSwitches,
		checkCloudControllers,
		checkKubeletFolder,
		checkClusterDNS,
		checkPodAddresses,
		checkNewFaults,
		checkConflicts,
		checkAPINames,
		checkAPIExposure,
		warnOfLostServices,
		warnOfPodRoles,
		warnOfLostEndpoints,
		warnOfClosedSubnets,
		checkEtcdRoll,
		checkEtcdGrowth,
		checkRisks,
		warnOfHealing,
		checkLosses,
	}},
	{updatesNodes, []func(*review){warnOfLostPermissions, warnOfLostOrder}},
}

// feature is what an optional setting adds to the things that every node needs. Each field may be nil. A setting whose
// check only compares the two sides is listed in checks instead.
type feature struct {
	// start adds the faults that would keep the feature from working on a new node of the group.
	start func(found *faults, c *model.Cluster, g *model.Group)
	// requests lists the feature's calls to AWS that need a permission.
	requests func(c *model.Cluster, g *model.Group) []request
	// services lists the AWS services that the feature calls, besides those of the group's Calls.
	services func(c *model.Cluster, g *model.Group) []string
}

var features = []feature{addons, disks, firstSteps, joining, bucketDownloads, healing, alertMeasures, amazonVPC}

func always(*review) bool    { return true }
func creates(r *review) bool { return r.Create }
func updates(r *review) bool { return !r.Create }

func updatesNodes(r *review) bool { return !r.Create && r.WithNodes }

// keepsFoundations returns false once a rule declared with foundation has refused the update. Such an update would make
// a different network or cluster, so further findings would only be side effects of that.
func keepsFoundations(r *review) bool {
	return updatesNodes(r) && !slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Rule != nil && f.Rule.foundation
	})
}
