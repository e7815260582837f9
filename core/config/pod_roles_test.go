package config

import (
	"regexp"
	"strings"
	"testing"
)

func TestPodRoleFaults(t *testing.T) {
	const (
		account  = head + "accountId: 111122223333\n"
		existing = "{namespace: shop, serviceAccount: web, roleArn: 'arn:aws:iam::111122223333:role/web'}"
	)
	in := func(namespace string) string { return strings.Replace(existing, "shop", namespace, 1) }
	roles := func(entries ...string) string {
		return "kubernetes: {podRoles: [" + strings.Join(entries, ", ") + "]}\n"
	}
	for _, test := range []expectation{
		{head + roles(existing), "set accountId"},
		{strings.Replace(account, "v1.36.3", "v1.35.4", 1) + roles(existing),
			"Kubernetes 1.36, and the cluster runs v1.35.4"},
		{account + roles(existing, existing), "listed twice"},
		{account + roles(strings.Repeat(existing+", ", 100)+existing), "keep to 100"},
		{account + roles("{namespace: 'pr-?', serviceAccount: web, role: {name: a}}"), "in which * may stand"},
		{account + roles("{namespace: 'pr-.*', serviceAccount: web, role: {name: a}}"), "in which * may stand"},
		{account + roles("{namespace: 'a:*', serviceAccount: web, role: {name: a}}"), "in which * may stand"},
		{account + roles(in("'pr-*'"), in("'*-qa'")), "can match both pr-* and *-qa"},
		{account + roles("{namespace: shop, serviceAccount: web}"), "gives shop/web nothing"},
		{account + roles("{namespace: shop, serviceAccount: '*', role: {name: a}}"), "a Kubernetes name"},
		{account + roles("{namespace: shop, serviceAccount: web, role: {managedPolicies: [{arn: S3Access}]}}"),
			"a policy's ARN"},
		{account + roles(strings.Replace(existing, "}", ", role: {name: a}}", 1)), "does not change an existing role"},
		{account + roles("{namespace: a, serviceAccount: a, role: {name: web}}") +
			"controller: {iam: {role: {name: Web}}}", "each role needs its own"},
	} {
		if _, _, err := parseAny(t, test.text); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.400s: got %v, want %q", test.text, err, test.want)
		}
	}
}

func TestPodRoleNamesFitAndDiffer(t *testing.T) {
	c, long := &Cluster{ClusterName: "demo", Region: "us-west-2"}, strings.Repeat("a", 63)
	seen := map[string]bool{}
	for _, p := range []PodRole{{Namespace: "a-b", ServiceAccount: "c"}, {Namespace: "a", ServiceAccount: "b-c"},
		{Namespace: long, ServiceAccount: "x"}, {Namespace: long, ServiceAccount: "y"},
		{Namespace: "a-*", ServiceAccount: "c"}, {Namespace: "a-any", ServiceAccount: "c"}} {
		name := c.PodRoleName(p)
		if len(name) > 64 || seen[name] || strings.Contains(name, "*") {
			t.Errorf("%s is too long, taken or no name", name)
		}
		seen[name] = true
	}
}

func TestAPatternMatchesWhatItSaysAndTheMostSpecificWins(t *testing.T) {
	var entries []string
	for _, namespace := range []string{"pr-*", "qa-*", "pr-*-db", "shop", "*-staging"} {
		entries = append(entries, "{namespace: '"+namespace+"', serviceAccount: web.v1, roleArn: "+
			"'arn:aws:iam::111122223333:role/web'}")
	}
	c := parseCleanly(t, head+"accountId: 111122223333\nkubernetes: {podRoles: ["+strings.Join(entries, ", ")+"]}")
	for account, want := range map[string]string{
		"pr-1/web.v1": "pr-*", "pr-1-db/web.v1": "pr-*-db", "qa-1-db/web.v1": "qa-*", "pr-staging/web.v1": "*-staging",
		"pr/web.v1": "", "prod/web.v1": "", "my-pr-1/web.v1": "", "shop/web.v1": "", "a-staging-b/web.v1": "",
		"pr-1/web-v1": "", "pr-1/web.v12": "", "pr-1/my-web.v1": "",
	} {
		got := ""
		for _, pattern := range c.Kubernetes.PodRoles.Patterns() {
			if got == "" && regexp.MustCompile(pattern.Expression).MatchString(account) {
				got, _, _ = strings.Cut(pattern.Account, "/")
			}
		}
		expect(t, account, got, want)
	}
}
