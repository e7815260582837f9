package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/regions"
)

// Statement is one extra IAM statement. A policy file spells each key as its field's tag iam does.
type Statement struct {
	Sid          string     `yaml:"sid" iam:"Sid" format:"sid" doc:"A name for the statement, for readers of the policy."`
	Effect       string     `yaml:"effect" iam:"Effect" default:"Allow" enum:"Allow,Deny" doc:"Whether the statement allows or denies the actions."`
	Actions      []string   `yaml:"actions" iam:"Action" format:"action" doc:"Actions, such as s3:GetObject. Give either this or notActions."`
	NotActions   []string   `yaml:"notActions" iam:"NotAction" format:"action" doc:"The statement covers every action except these."`
	Resources    []string   `yaml:"resources" iam:"Resource" format:"resource" doc:"The ARNs of the resources, or *. Give either this or notResources."`
	NotResources []string   `yaml:"notResources" iam:"NotResource" format:"resource" doc:"The statement covers every resource except these."`
	Conditions   Conditions `yaml:"conditions" iam:"Condition" doc:"IAM's Condition: operators such as StringEquals, each with a mapping of keys to a value or a list of values."`
}

// statementCheck checks a statement of cluster.yaml or of a policy file.
type statementCheck struct {
	*source
	region string
	// spell returns what the statement's file calls one of cluster.yaml's keys.
	spell func(key string) string
	// refused reports a text that IAM will not take.
	refused func(path, message string, args ...any)
}

// checkStatements only warns of texts that IAM will not take, since stored files may have them.
func checkStatements(c *Cluster, s *source, at string, statements []Statement) {
	asIs := func(key string) string { return key }
	check := statementCheck{source: s, region: c.Region, spell: asIs, refused: s.warnf}
	for i, statement := range statements {
		check.statement(document.Index(at, i), statement)
	}
}

func (c statementCheck) statement(at string, statement Statement) {
	c.oneOf(at, "actions", statement.Actions, "notActions", statement.NotActions)
	c.oneOf(at, "resources", statement.Resources, "notResources", statement.NotResources)
	for i, arn := range statement.Resources {
		c.resource(document.Index(at+"."+c.spell("resources"), i), arn)
	}
	for i, arn := range statement.NotResources {
		c.resource(document.Index(at+"."+c.spell("notResources"), i), arn)
	}
	for _, operator := range slices.Sorted(maps.Keys(statement.Conditions)) {
		c.condition(at+"."+c.spell("conditions")+"."+operator, operator, statement.Conditions[operator])
	}
}

func (c statementCheck) oneOf(at, key string, listed []string, negatedKey string, excepted []string) {
	key, negatedKey = c.spell(key), c.spell(negatedKey)
	switch {
	case len(listed) > 0 && len(excepted) > 0:
		c.errorf(at+"."+negatedKey, "a statement takes either %s or %s; keep one", key, negatedKey)
	case len(listed) == 0 && len(excepted) == 0 && !c.failed[at+"."+negatedKey]:
		c.errorf(at+"."+key, "missing; a statement needs %s or %s, with at least one entry", key, negatedKey)
	}
}

func (c statementCheck) resource(at, arn string) {
	expected, partition := regions.Partition(c.region), arnPartition.FindStringSubmatch(arn)
	if expected != "" && partition != nil && partition[1] != expected {
		c.refused(at, "this ARN is from another partition, so IAM will refuse it; in %s, ARNs start with arn:%s:",
			c.region, expected)
	}
	c.text(at, arn)
}

var (
	// arnPartition does not match a partition with a wildcard, which serves in all of them.
	arnPartition = regexp.MustCompile(`^arn:([^:*?]*):`)
	// policyVariable matches ${aws:username}, one with a default value, and the escapes ${*}, ${?} and ${$}.
	policyVariable = regexp.MustCompile(`\$\{([*?$]|[^:{}]+:[^:{}][^{}]*)\}`)
	placeholder    = regexp.MustCompile(`\$\{[^}]*\}|<[^<>]+>|\{\{.*\}\}`)
)

// text checks a resource or a condition's value.
func (c statementCheck) text(at, text string) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 }) {
		c.refused(at, "IAM takes only the characters of Latin-1, and %+.80q has another", text)
	}
	if found := placeholder.FindString(policyVariable.ReplaceAllString(text, "")); found != "" {
		c.warnf(at, "%s is no policy variable, and nothing fills it in; write the value itself", found)
	}
}
