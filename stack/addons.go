package stack

// The add-ons in a rendered folder.
const (
	// AddonsTree is the folder that shows the manifests as plain text.
	AddonsTree = "addons/"
	// AddonsFile is that folder compiled into the asset that controllers fetch.
	AddonsFile = "addons.json"
)

// The add-ons in a template.
const (
	// AddonsResource is the logical id of the resource whose Metadata tells controllers which add-ons to apply.
	AddonsResource = "Addons"
	// AddonsGateResource is the logical id of the only resource that refers to the wait for them.
	AddonsGateResource = "AddonsGate"
)

// Addons describes the manifests that controllers apply: kube-aws's own, and the user's.
type Addons struct {
	// Hash is the hash of AddonsFile.
	Hash string `yaml:"Hash"`
	// Wait is the logical id that a controller signals once they are applied.
	Wait string `yaml:"Wait"`
	// LastWait follows the pools. It exists only if some of the add-ons may need a worker, and Wait may then pass
	// without those.
	LastWait string `yaml:"LastWait,omitempty"`
}

// Waits lists the logical ids of their wait conditions.
func (a *Addons) Waits() []string {
	switch {
	case a == nil:
		return nil
	case a.LastWait == "":
		return []string{a.Wait}
	}
	return []string{a.Wait, a.LastWait}
}

// AddonsKey is where the add-ons with that hash are stored.
func (m *Metadata) AddonsKey(hash string) string { return m.Key(AddonsFolder, hash+".json") }

// DeletionsKey is where the controllers of the stack whose id ends in that UUID report on the objects that have left
// the manifests.
func (m *Metadata) DeletionsKey(stackUUID string) string {
	return m.Key(HealthFolder, stackUUID+"-addons.json")
}

// AddonsReportKey is where a controller says why the add-ons with that hash failed.
func (m *Metadata) AddonsReportKey(hash string) string {
	return m.Key(LogsFolder, "addons", hash+".log")
}
