// Package podnetwork says what each value of kubernetes.networking.plugin brings with it.
package podnetwork

// Plugin is what the stack and the nodes do for a pod network.
type Plugin struct {
	// Layers are folders of builtin/files/nodes for every node with a kubelet.
	Layers []string
	// Manifests are add-ons of builtin/files/addons.
	Manifests []string
	// VXLANPort is the UDP port between nodes, or 0 where the plugin's ports are not known.
	VXLANPort int
}

// Named returns a plugin by its name, or the zero Plugin for amazon-vpc, which is a feature of its own, and for a
// network that the user installs.
func Named(name string) Plugin {
	if name == "flannel" {
		return Plugin{Layers: []string{"flannel"}, Manifests: []string{"flannel.yaml"}, VXLANPort: 8472}
	}
	return Plugin{}
}
