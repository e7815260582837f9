package legacy

import (
	"cmp"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/yamltree"
)

// featureRules cover the settings of Kubernetes that now have other names.
func featureRules() []rule {
	const networkPolicy = "kubernetes.networking.networkPolicy"
	return []rule{
		moved(top, "kubernetes.kubeScheduler.flags", "kubernetes.scheduler.flags"),
		moved(top, "kubernetes.kubelet", "kubelet"),
		onlyIf(func(node *yaml.Node) bool { return node.Kind == yaml.SequenceNode },
			translated(top|groups, "flags kubelet.flags kubernetes.apiServer.flags "+
				"kubernetes.controllerManager.flags kubernetes.scheduler.flags",
				"a list of names and values becomes a mapping", flagList)),
		feature(top, "kubernetes.networking.amazonVPC", "`migrate` writes `kubernetes.networking.plugin: amazon-vpc` "+
			"with `prefixDelegation: false`, and removes `podCIDR`; until then it has no effect", amazonVPC),
		switches(top, "useCalico", networkPolicy),
		translated(top, "kubernetes.networking.selfHosting",
			"flannel; the type `canal` adds `"+networkPolicy+"`", selfHosting),
		switches(top, "experimental.containerStorageInterface", "addons.ebsCsiDriver.enabled"),
		feature(top, "kubeAwsPlugins.clusterAutoscaler",
			"`addons.clusterAutoscaler`, without its options", func(s *setting) {
				s.fill(s.at, "addons.clusterAutoscaler.enabled", s.literal(true))
				if len(s.value.Content) > 2 {
					s.lose("now %s", plain(s.rule.today))
				} else {
					s.put(s.at, "addons.clusterAutoscaler.enabled", s.literal(true))
				}
			}),
		feature(top, "experimental.oidc", "`kubernetes.oidc`", func(s *setting) {
			s.put(s.at, "kubernetes.oidc", s.value)
		}),
		feature(top, "experimental.dex", "`kubernetes.oidc`; run Dex itself from overrides/manifests/", dex),
		feature(top, "experimental.auditLog", "`kubernetes.auditLog`; /dev/stdout becomes `-`", auditLog),
		feature(top,
			"experimental.admission.alwaysPullImages experimental.admission.ownerReferencesPermissionEnforcement",
			"the API server's flag `enable-admission-plugins`", admissionPlugin),
		moved(top, "experimental.nodeMonitorGracePeriod",
			"kubernetes.controllerManager.flags.node-monitor-grace-period"),
		translated(top|nodes, "experimental.kubeletOpts kubeletOpts", "`kubelet.flags`", kubeletOptions),
		moved(top|nodes, "kubelet.kubeReserved", "kubelet.flags.kube-reserved"),
		moved(top|nodes, "kubelet.systemReserved", "kubelet.flags.system-reserved"),
	}
}

// amazonVPC takes effect only in a migration. Earlier releases read past this key, so a cluster whose file still has it
// may be running another plugin, which cannot change.
func amazonVPC(s *setting) {
	const plugin = "kubernetes.networking.plugin"
	if !s.migrating {
		s.lose("has no effect; for a new cluster, run kube-aws migrate, or set %s to amazon-vpc", plugin)
		return
	}
	if s.fill(s.at, plugin, s.text("amazon-vpc")).Value != "amazon-vpc" {
		s.lose("overruled by %s; remove it", plugin)
		return
	}
	s.fill(s.at, "kubernetes.networking.prefixDelegation", s.literal(false))
	s.take()
	s.note(Advice, "now %s: amazon-vpc, which only a new cluster can take; pods get single addresses as they did, "+
		"and prefixDelegation: true fits more of them on a node", plugin)
	for _, name := range []string{"podCIDR", "useCalico", "kubernetes.networking.selfHosting"} {
		if unused := s.find(s.at, name); unused != nil {
			unused.drop("it has no effect with amazon-vpc")
		}
	}
}

func selfHosting(s *setting) {
	off := isFalse(yamltree.Get(s.value, "enabled"))
	for _, child := range s.children() {
		switch name := child.key.Value; {
		case off || !isOn(child.value):
			child.drop(switchedOff)
		case name == "type" && child.value.Value == "canal":
			child.put(s.at, "kubernetes.networking.networkPolicy", s.literal(true))
		case name == "enabled" || name == "type" && child.value.Value == "flannel":
			child.drop("flannel is the default")
		default:
			child.lose("retired, and has no effect; for Calico, set kubernetes.networking.plugin: none and put it in " +
				"overrides/manifests/")
		}
	}
}

func dex(s *setting) {
	renamed := [][2]string{
		{"enabled", "enabled"}, {"url", "issuerUrl"}, {"clientId", "clientId"},
		{"username", "usernameClaim"}, {"groups", "groupsClaim"},
	}
	for _, names := range renamed {
		for _, child := range s.pick(names[0]) {
			s.fill(s.at, "kubernetes.oidc."+names[1], s.clone(child.value))
		}
	}
	s.lose("kube-aws no longer runs Dex; the API server's side is now %s", plain(s.rule.today))
}

func auditLog(s *setting) {
	for key, value := range yamltree.Pairs(s.value) {
		key.Value = cmp.Or(map[string]string{"maxage": "maxAge", "logpath": "logPath"}[key.Value], key.Value)
		if key.Value == "logPath" && value.Value == "/dev/stdout" {
			value.Value, value.Style = "-", yaml.DoubleQuotedStyle
		}
	}
	s.put(s.at, "kubernetes.auditLog", s.value)
}

func admissionPlugin(s *setting) {
	name := strings.TrimPrefix(s.name, "experimental.admission.")
	s.take()
	// The flag replaces the built-in one, and so has to repeat its plugin.
	plugins := s.fill(s.at, "kubernetes.apiServer.flags.enable-admission-plugins", s.text("NodeRestriction"))
	plugins.Value += "," + strings.ToUpper(name[:1]) + name[1:]
	s.note(Same, "now in %s", plain(s.rule.today))
}

// flagList reads entries that are {name, value}, or --name=value.
func flagList(s *setting) {
	flags := s.positioned(&yaml.Node{Kind: yaml.MappingNode})
	for _, item := range s.value.Content {
		name, value := yamltree.Value(item, "name"), yamltree.Value(item, "value")
		if item.Kind == yaml.ScalarNode {
			name, value, _ = strings.Cut(item.Value, "=")
		}
		key := document.String(strings.TrimLeft(name, "-"))
		key.Line, key.Column = item.Line, item.Column
		text := document.String(cmp.Or(value, "true"))
		text.Line, text.Column = item.Line, item.Column
		flags.Content = append(flags.Content, key, text)
	}
	*s.value = *flags
	s.note(Same, "now a mapping of names to values")
}

func kubeletOptions(s *setting) {
	flags := s.positioned(&yaml.Node{Kind: yaml.MappingNode})
	awaitsValue := false
	for word := range strings.FieldsSeq(s.value.Value) {
		name, value, hasValue := strings.Cut(word, "=")
		openQuote := strings.Count(word, `"`)%2+strings.Count(word, "'")%2 > 0
		switch isFlag := strings.HasPrefix(word, "-"); {
		case strings.ContainsAny(word, "$`\\"), openQuote, !isFlag && !awaitsValue:
			s.block("cannot tell how a shell would read %q; write these as kubelet.flags, a mapping of names to values",
				word)
			return
		case isFlag:
			flags.Content = append(flags.Content, s.text(strings.TrimLeft(name, "-")),
				s.text(strings.Trim(value, `"'`)))
			if awaitsValue = !hasValue; awaitsValue {
				flags.Content[len(flags.Content)-1] = s.text("true")
			}
		default:
			flags.Content[len(flags.Content)-1], awaitsValue = s.text(strings.Trim(word, `"'`)), false
		}
	}
	if s.value.Kind != yaml.ScalarNode {
		flags = s.value
	}
	s.put(s.at, "kubelet.flags", flags)
}
