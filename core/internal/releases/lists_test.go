package releases

import (
	"strings"
	"testing"
)

// Without its list, a version's flags, gates and settings pass unchecked.
func TestEveryVersionHasAListFromItsOwnPrograms(t *testing.T) {
	wanted := map[string]string{"etcd-" + Release{Patch: NewEtcd}.Name(): "etcd " + NewEtcd}
	for _, release := range table {
		wanted["kubernetes-"+release.Name()] = "kubernetes " + release.Patch
	}
	for name, source := range wanted {
		t.Run(name, func(t *testing.T) {
			text, err := listFiles.ReadFile("lists/" + name + ".txt")
			if header, _, _ := strings.Cut(string(text), "\n"); !strings.Contains(header, " from "+source+". ") {
				t.Errorf("the list does not come from %s; run make flaglists (%q, %v)", source, header, err)
			}
		})
	}
}
