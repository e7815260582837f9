package config

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	withPolicyFile = head + "controller: {iam: {role: {policyFiles: [policy.json]}}}\n"
	allowAll       = `"Effect": "Allow", "Action": "*", "Resource": "*"`
)

func policyOf(statements string) string {
	return `{"Version": "2012-10-17",` + "\n" + `"Statement": [` + statements + "]}"
}

func TestAPolicyFileMeansWhatItsStatementsWouldInClusterYAML(t *testing.T) {
	const published = `{
	"Id": "reports", "Version": "2012-10-17",
	"Statement": {
		"Sid": "Own", "Effect": "Deny", "NotAction": "s3:Get*",
		"NotResource": ["arn:aws:s3:::a\/${aws:username}", "arn:*:s3:::caf\u00e9/${*}"],
		"Condition": {
			"Bool": {"aws:SecureTransport": false}, "NumericLessThan": {"s3:max-keys": 1.50},
			"ForAnyValue:StringLikeIfExists": {"s3:prefix": ["", "null", "012"]}
		}
	}
}
`
	want := parseCleanly(t, head+`controller:
  iam:
    role:
      statements:
        - sid: Own
          effect: Deny
          notActions: ["s3:Get*"]
          notResources: ["arn:aws:s3:::a/${aws:username}", "arn:*:s3:::café/${*}"]
          conditions:
            Bool: {aws:SecureTransport: false}
            NumericLessThan: {s3:max-keys: [1.50]}
            ForAnyValue:StringLikeIfExists: {s3:prefix: ["", "null", 012]}
`)
	expect(t, "the conditions", want.Controller.IAM.Role.Statements[0].Conditions, Conditions{
		"Bool": {"aws:SecureTransport": {"false"}}, "NumericLessThan": {"s3:max-keys": {"1.50"}},
		"ForAnyValue:StringLikeIfExists": {"s3:prefix": {"", "null", "012"}},
	})
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(published)
	for name, text := range map[string]string{
		"plain": published, "from Windows": "\ufeff" + strings.ReplaceAll(published, "\n", "\r\n"), "UTF-16": utf16,
		"on one line": strings.Join(strings.Fields(published), ""),
	} {
		inFolder(t, map[string]string{"cluster.yaml": withPolicyFile, "policy.json": text})
		got := loadCleanly(t, "cluster.yaml")
		expect(t, name, got, want)
		expect(t, "what Validate says", got.Validate(), nil)
	}
}

func TestAPolicyFilesPathStartsFromTheFileThatNamesIt(t *testing.T) {
	named := func(sid string) string { return policyOf(`{"Sid": "` + sid + `", ` + allowAll + "}") }
	inFolder(t, map[string]string{
		"base.yaml": withPolicyFile, "policy.json": named("Shared"), "prod/policy.json": named("Own"),
		"prod/cluster.yaml": "extends: ../base.yaml\n" +
			"controller: {iam: {role: {policyFiles: !append [policy.json, ../policy.json]}}}",
	})
	var sids []string
	for _, statement := range loadCleanly(t, "prod/cluster.yaml").Controller.IAM.Role.Statements {
		sids = append(sids, statement.Sid)
	}
	expect(t, "the statements", sids, []string{"Shared", "Own"})
}

func TestEachFaultOfAPolicyFileGivesOneMessage(t *testing.T) {
	with := func(more string) string { return policyOf("{" + allowAll + ", " + more + "}") }
	on := func(arns string) string {
		return policyOf(`{"Effect": "Allow", "Action": "*", "Resource": ` + arns + "}")
	}
	for _, test := range []expectation{
		{"", "policy.json:1:1: the file is empty"},
		{"\n<!DOCTYPE html>\n<html>", "a web page, not JSON"},
		{"404: Not Found", `expected a JSON object, found "404: Not Found"`},
		{"[{" + allowAll + "}]", "expected a JSON object"},
		{with(`"Sid": "A",`), "policy.json:2:1: invalid JSON"},
		{with(`"Sid": "A"`)[:40], "invalid JSON: unexpected end"},
		{`{"PolicyVersion": {"Document": {}}}`, "this has no statements"},
		{policyOf(""), "this has no statements"},
		{policyOf(`"s3:*"`), "expected a statement"},
		{strings.Replace(with(`"Sid": "A"`), "2012", "2022", 1), "IAM has no such version"},
		{strings.Replace(on(`"arn:aws:s3:::${aws:userid}"`), "2012", "2008", 1), "as plain text"},
		{with(`"Effect": "Deny"`), `duplicate key "Effect"`},
		{with(`"Principal": "*"`), "belongs to a trust policy"},
		{with(`"Conditions": {}`), `policy.json:2:67: controller.iam.role.policyFiles[0].Statement[0]: ` +
			`unknown element "Conditions"; did you mean "Condition"?`},
		{with(`"NotAction": "s3:*"`), "either Action or NotAction"},
		{with(`"Sid": "my-name"`), "letters and digits"},
		{with(`"Condition": {"Bool": {"aws:a": null}}`), "give a value"},
		{policyOf(`{"Action": "*", "Resource": "*"}`), "Effect: missing"},
		{policyOf(`{"effect": "Allow", "Action": "*", "Resource": "*"}`), `did you mean "Effect"?`},
		{on("[]"), "needs Resource or NotResource"},
		{on(`"{{resolve:ssm:a}}"`), "CloudFormation would replace"},
		{on(`["arn:aws-cn:s3:::a", "arn:aws-cn:s3:::b"]`), "Resource[0]: this ARN is from another partition"},
		{on(`"arn:${AWS::Partition}:s3:::a"`), "another partition"},
		{on(`"arn:aws:s3:::“a”"`), "only the characters of Latin-1"},
		{on(`"arn:aws:iam::<ACCOUNT>:role/a"`), "<ACCOUNT> is no policy variable"},
		{on(`"arn:aws:s3:::${BUCKET}/${aws:userid}"`), "${BUCKET} is no policy variable"},
	} {
		inFolder(t, map[string]string{"cluster.yaml": withPolicyFile, "policy.json": test.text})
		_, messages, err := Load("cluster.yaml")
		if err != nil {
			messages = strings.Split(err.Error(), "\n")
		}
		if len(messages) != 1 || !strings.Contains(messages[0], test.want) {
			t.Errorf("%s\ngot  %q\nwant %s", test.text, messages, test.want)
		}
	}
}

func TestAPolicyFileMustBeThere(t *testing.T) {
	for path, want := range map[string]string{
		"absent.json": "absent.json does not exist", ".": "is not a plain file",
		"https://example.com/policy.json": "rendering uses no network",
	} {
		inFolder(t, map[string]string{"cluster.yaml": strings.Replace(withPolicyFile, "policy.json", "'"+path+"'", 1)})
		if _, _, err := Load("cluster.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if _, _, err := parseAny(t, withPolicyFile); err == nil || !strings.Contains(err.Error(), "config.Load") {
		t.Errorf("Parse: got %v", err)
	}
	c := parseCleanly(t, head)
	c.Controller.IAM.Role.PolicyFiles = []string{"policy.json"}
	if err := c.Validate(); err == nil || !strings.Contains(err.Error(), "only config.Load reads") {
		t.Errorf("Validate: got %v", err)
	}
}

func TestFaultsOfStatements(t *testing.T) {
	const all = "actions: ['*'], resources: ['*'], "
	for _, test := range []expectation{
		{"resources: ['*']", "needs actions or notActions"},
		{all + "notResources: ['*']", "either resources or notResources"},
		{all + "conditions: {StringEqual: {'aws:a': b}}", `did you mean "StringEquals"?`},
		{all + "conditions: {NullIfExists: {'aws:a': true}}", "one of IAM's operators"},
		{all + "conditions: {StringEquals: {}}", "this tests nothing"},
		{all + "conditions: {StringEquals: }", "expected a mapping"},
		{all + "conditions: {StringEquals: {'aws:a': []}}", "give a value"},
		{all + "conditions: {StringEquals: {'aws:a': {Ref: Vpc}}}", "expected a single value"},
		{all + "conditions: {StringEquals: {Ref: Vpc}}", "a condition key with its prefix"},
		{all + "conditions: {StringEquals: {'Fn::Sub': a}}", "a condition key with its prefix"},
		{all + "conditions: {StringEquals: {'aws:a': '{{resolve:ssm:a}}'}}", "CloudFormation would replace"},
		{all + "conditions: {Null: {'aws:a': yes}}", `Null takes true or false, found "yes"`},
		{"actions: ['*'], resources: ['arn:aws-cn:s3:::a']", "<nil> [cluster.yaml:"}, // a stored file still opens
	} {
		_, warnings, err := parseAny(t, head+"controller: {iam: {role: {statements: [{"+test.text+"}]}}}")
		if got := fmt.Sprint(err, warnings); !strings.Contains(got, test.want) {
			t.Errorf("%s\ngot  %s\nwant %s", test.text, got, test.want)
		}
	}
}
