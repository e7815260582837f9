package artifacts

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_4/types"

	"kube-aws/stack"
)

// fragmentDownloads lists what Ignition fetches for the user's fragments as a node boots.
func fragmentDownloads(rendered stack.Rendered) (found []Download, warnings []string) {
	meta, err := stack.ParseMetadata(rendered[stack.TemplateFile])
	if err != nil {
		return nil, []string{fmt.Sprintf("the list may lack the downloads of Ignition fragments: %v", err)}
	}
	byURL := map[string]Download{}
	for _, group := range meta.Groups {
		var config types.Config
		if err := json.Unmarshal(rendered[stack.NodeConfigFile(group.Name)], &config); err != nil {
			warnings = append(warnings, fmt.Sprintf("the list may lack the downloads of %s: %v", group.Name, err))
		}
		for _, resource := range remoteResources(config) {
			source, err := url.Parse(*resource.Source)
			switch {
			case err != nil: // the render has had Ignition check each source
			case source.User != nil || source.RawQuery != "":
				warnings = append(warnings, fmt.Sprintf("a fragment downloads %s%s with a login or a query, "+
					"which may be a secret, so the list leaves it out", source.Host, source.Path))
			default:
				address := source.String()
				byURL[address] = Download{Publisher: address, Location: address, SHA256: sha256Of(resource)}
			}
		}
		if len(config.Ignition.Config.Merge) > 0 || config.Ignition.Config.Replace.Source != nil {
			warnings = append(warnings, "a fragment includes another Ignition config, whose downloads the list lacks")
		}
	}
	for _, address := range slices.Sorted(maps.Keys(byURL)) {
		found = append(found, byURL[address])
	}
	return found, slices.Compact(slices.Sorted(slices.Values(warnings)))
}

func remoteResources(config types.Config) []types.Resource {
	resources := slices.Concat(config.Ignition.Config.Merge, config.Ignition.Security.TLS.CertificateAuthorities,
		[]types.Resource{config.Ignition.Config.Replace})
	for _, file := range config.Storage.Files {
		resources = append(append(resources, file.Contents), file.Append...)
	}
	for _, volume := range config.Storage.Luks {
		resources = append(resources, volume.KeyFile)
	}
	return slices.DeleteFunc(resources, func(r types.Resource) bool {
		return r.Source == nil || *r.Source == "" || strings.HasPrefix(*r.Source, "data:")
	})
}

// sha256Of returns "" for a compressed download, since Ignition's hash is then that of the unpacked file.
func sha256Of(resource types.Resource) string {
	isCompressed := resource.Compression != nil && *resource.Compression != ""
	if hash := resource.Verification.Hash; hash != nil && !isCompressed {
		if sum, isSHA256 := strings.CutPrefix(*hash, "sha256-"); isSHA256 {
			return sum
		}
	}
	return ""
}
