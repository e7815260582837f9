package vpccni

import (
	"slices"
	"strings"
)

// registryAccounts maps each of Amazon's accounts to the regions in which its ECR registry has the plugin's images.
// They are from "View Amazon container image registries for Amazon EKS add-ons" in EKS's user guide.
var registryAccounts = map[string]string{
	"602401143452": "ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 ap-southeast-2 " +
		"ca-central-1 eu-central-1 eu-north-1 eu-west-1 eu-west-2 eu-west-3 sa-east-1 " +
		"us-east-1 us-east-2 us-west-1 us-west-2",
	"877085696533": "af-south-1",
	"800184023465": "ap-east-1",
	"900889452093": "ap-south-2",
	"296578399912": "ap-southeast-3",
	"491585149902": "ap-southeast-4",
	"151610086707": "ap-southeast-5",
	"333609536671": "ap-southeast-6",
	"121268973566": "ap-southeast-7",
	"761377655185": "ca-west-1",
	"918309763551": "cn-north-1",
	"961992271922": "cn-northwest-1",
	"900612956339": "eu-central-2",
	"590381155156": "eu-south-1",
	"455263428931": "eu-south-2",
	"066635153087": "il-central-1",
	"759879836304": "me-central-1",
	"558608220178": "me-south-1",
	"151742754352": "us-gov-east-1",
	"013241004608": "us-gov-west-1",
}

// DefaultRegistry is the one in the plugin's own manifest. It serves the regions that have no known one.
const DefaultRegistry = "602401143452.dkr.ecr.us-west-2.amazonaws.com"

// Registry returns the host from which nodes in a region pull the plugin's images. domain is the region's own,
// such as amazonaws.com.
func Registry(region, domain string) string {
	for account, served := range registryAccounts {
		if slices.Contains(strings.Fields(served), region) {
			return account + ".dkr.ecr." + region + "." + domain
		}
	}
	return DefaultRegistry
}
