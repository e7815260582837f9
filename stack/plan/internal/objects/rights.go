package objects

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

type role struct {
	Rules       []struct{}
	Aggregation *struct{} `yaml:"aggregationRule"`
}

type binding struct {
	Role     struct{ Kind, Name string } `yaml:"roleRef"`
	Subjects []struct{ Kind, Namespace, Name string }
}

func (b *binding) role(o *Object) ID {
	id := ID{Group: rbacGroup, Kind: b.Role.Kind, Name: b.Role.Name}
	if id.Kind == "Role" {
		id.Namespace = o.Namespace
	}
	return id
}

func (b *binding) references(to *references) { to.ids = append(to.ids, b.role(to.from)) }

// grant is a role, and the namespace in which it holds. That is everywhere for a ClusterRoleBinding.
type grant struct {
	role       ID
	namespace  string
	everywhere bool
}

// grants maps a user's or a group's name to what it is granted, and by which binding.
type grants map[string]map[grant]*Object

const accountUsers, accountGroups = "system:serviceaccount", "system:serviceaccounts"

func (s *Set) grants() grants {
	all := grants{}
	for o, b := range each[binding](s) {
		if r := find[role](s, b.role(o)); r != nil && len(r.Rules) == 0 && r.Aggregation == nil {
			continue
		}
		for _, subject := range b.Subjects {
			name := subject.Name
			if subject.Kind == "ServiceAccount" {
				name = accountUsers + ":" + cmp.Or(subject.Namespace, o.Namespace, "default") + ":" + name
			}
			if all[name] == nil {
				all[name] = map[grant]*Object{}
			}
			all[name][grant{b.role(o), o.Namespace, o.Kind == "ClusterRoleBinding"}] = o
		}
	}
	return all
}

func (g grants) of(account ID) map[grant]*Object {
	namespace, held := cmp.Or(account.Namespace, "default"), map[grant]*Object{}
	maps.Copy(held, g[accountGroups])
	maps.Copy(held, g[accountGroups+":"+namespace])
	maps.Copy(held, g[accountUsers+":"+namespace+":"+account.Name])
	return held
}

// LostRight is a workload that stays, and a binding that no longer gives it a role.
type LostRight struct {
	Break
	// Vital is false if the workload may well do without.
	Vital bool
}

// LostRights leaves out a workload that gets another role in exchange, as when its rights are narrowed.
func (c Change) LostRights() (found []LostRight) {
	before, after := c.Before.grants(), c.After.grants()
	for _, now := range c.After.pods {
		old := c.Before.byID[now.owner.ID]
		if old == nil || now.MountsToken != nil && !*now.MountsToken {
			continue
		}
		was := podOf(old)
		had, has := before.of(was.account()), after.of(now.account())
		lost := bindingsBeyond(had, has)
		if len(lost) == 0 || len(bindingsBeyond(has, had)) > 0 {
			continue
		}
		for _, binding := range lost {
			vital := c.After.missesRights(was, now, has, binding)
			found = append(found, LostRight{Break{User: now.owner, Needed: binding}, vital})
		}
	}
	return found
}

// bindingsBeyond returns the bindings behind the grants that others lacks.
func bindingsBeyond(held, others map[grant]*Object) (bindings []*Object) {
	for g, binding := range held {
		if others[g] == nil {
			bindings = append(bindings, binding)
		}
	}
	slices.SortFunc(bindings, func(a, b *Object) int { return strings.Compare(a.String(), b.String()) })
	return bindings
}

// missesRights reports whether pods cannot be expected to work without a binding. left is what they still hold.
func (s *Set) missesRights(was, now *pod, left map[grant]*Object, lost *Object) bool {
	leftWithNothing := !slices.ContainsFunc(slices.Collect(maps.Keys(left)), func(g grant) bool {
		return g.everywhere || lost.Kind == "RoleBinding"
	})
	if s.isPodNetwork(now) {
		return leftWithNothing || reflect.DeepEqual(was.podSpec, now.podSpec)
	}
	// A workload that moves to another account has given up the rights on purpose.
	return leftWithNothing && (was.account() == now.account() || now.owner.Builtin)
}
