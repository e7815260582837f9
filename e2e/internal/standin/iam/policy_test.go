package iam_test

import (
	"testing"

	"kube-aws/e2e/internal/standin/iam"
)

func TestAllows(t *testing.T) {
	const all = `"Effect": "Allow", "Action": "*", "Resource": "*"`
	for statements, want := range map[string]bool{
		``: false,
		`{"Effect": "Allow", "Action": "S3:get*", "Resource": "bucket/?ey"}`:              true,
		`{"Effect": "Allow", "Action": "s3:Put*", "Resource": "*"}`:                       false,
		`{"Effect": "Allow", "Action": "*", "Resource": "BUCKET/*"}`:                      false,
		`{"Effect": "Allow", "NotAction": "s3:Put*", "NotResource": "other"}`:             true,
		`{` + all + `}, {"Effect": "Deny", "Action": "*", "Resource": "*"}`:               false,
		`{` + all + `, "Condition": {"StringEquals": {"TAG": ["red", "blue"]}}}`:          true,
		`{` + all + `, "Condition": {"StringEquals": {"tag": "b*"}}}`:                     false,
		`{` + all + `, "Condition": {"StringLike": {"tag": "b*"}}}`:                       true,
		`{` + all + `, "Condition": {"StringLike": {"absent": "*"}}}`:                     false,
		`{` + all + `, "Condition": {"StringNotEquals": {"tag": "blue"}}}`:                false,
		`{` + all + `, "Condition": {"StringEqualsIfExists": {"absent": "x"}}}`:           true,
		`{` + all + `, "Condition": {"Null": {"absent": true, "tag": "false"}}}`:          true,
		`{` + all + `, "Condition": {"Null": {"tag": true}, "ArnLike": {"tag": "blue"}}}`: false,
	} {
		policy, err := iam.Parse([]byte(`{"Statement": [` + statements + `]}`))
		got := policy.Allows("s3:GetObject", "bucket/key", map[string]string{"tag": "blue"})
		if err != nil || got != want {
			t.Errorf("%s: got %v, %v", statements, got, err)
		}
	}
}

func TestOperators(t *testing.T) {
	keys := map[string]string{"n": "10", "time": "2026-06-01T12:00:00Z", "ip": "10.1.2.3", "star": "a*"}
	for condition, want := range map[string]bool{
		`"NumericLessThan": {"n": 10}`:                     false,
		`"NumericLessThanEquals": {"n": 10.0}`:             true,
		`"NumericGreaterThan": {"n": "9"}`:                 true,
		`"NumericNotEquals": {"n": 10}`:                    false,
		`"DateGreaterThan": {"time": "2026-01-01"}`:        true,
		`"DateLessThan": {"time": 1700000000}`:             false,
		`"IpAddress": {"ip": ["192.0.2.1", "10.0.0.0/8"]}`: true,
		`"NotIpAddress": {"ip": "10.1.2.3"}`:               false,
		`"ForAnyValue:StringNotEquals": {"absent": "x"}`:   false,
		`"ForAllValues:StringEquals": {"absent": "x"}`:     true,
		`"StringLike": {"star": "a${*}"}`:                  true,
		`"StringLike": {"n": "1${*}"}`:                     false,
		`"StringEquals": {"star": "${star}"}`:              true,
		`"StringEquals": {"n": "${absent, '10'}"}`:         true,
		`"StringEquals": {"n": "${ip, '10'}"}`:             false,
	} {
		policy, err := iam.Parse([]byte(`{"Version": "2012-10-17", "Statement": ` +
			`{"Effect": "Allow", "Action": "*", "Resource": "*", "Condition": {` + condition + `}}}`))
		if got := policy.Allows("s3:GetObject", "bucket/key", keys); err != nil || got != want {
			t.Errorf("%s: got %v, %v", condition, got, err)
		}
	}
}

func TestWhatARolesPolicyMayHold(t *testing.T) {
	const allow = `{"Sid": "A", "Effect": "Allow", "Action": "*"`
	for statements, want := range map[string]bool{
		allow + `, "Resource": ["*", "arn:*:s3:::a", "arn:aws-cn:s3:::a"]}`: true,
		allow + `, "NotResource": "arn:aws:s3:::a"}`:                        false,
		allow + `}`: false,
		allow + `, "NotAction": "s3:*", "Resource": "*"}`:             false,
		allow + `, "Resource": "*"}, ` + allow + `, "Resource": "*"}`: false,
	} {
		policy, err := iam.Parse([]byte(`{"Statement": [` + statements + `]}`))
		if refusal := policy.CheckForRole("aws-cn"); err != nil || (refusal == nil) != want {
			t.Errorf("%s: got %v, %v", statements, refusal, err)
		}
	}
}

func TestVariables(t *testing.T) {
	const allow = `"Statement": {"Effect": "Allow", "Action": "*", `
	const current = `"Version": "2012-10-17", ` + allow
	for document, want := range map[string]bool{
		current + `"Resource": "bucket/${aws:userid}.log"`:                                     true,
		current + `"Resource": "bucket/${AWS:UserId}*"`:                                        true,
		current + `"Resource": "bucket/${other}.log"`:                                          false,
		current + `"Resource": "bucket/${absent}*"`:                                            false,
		current + `"NotResource": "bucket/${absent}*"`:                                         true,
		current + `"Resource": "*", "Condition": {"StringEquals": {"owner": "${aws:userid}"}}`: true,
		current + `"Resource": "*", "Condition": {"StringEquals": {"other": "${aws:userid}"}}`: false,
		`"Version": "2008-10-17", ` + allow + `"Resource": "bucket/${aws:userid}.log"`:         false,
	} {
		policy, err := iam.Parse([]byte(`{` + document + `}}`))
		keys := map[string]string{"aws:userid": "AROA:i-1", "owner": "AROA:i-1", "other": "AROA:i-2"}
		if got := policy.Allows("s3:PutObject", "bucket/AROA:i-1.log", keys); err != nil || got != want {
			t.Errorf("%s: got %v, %v", document, got, err)
		}
	}
}

func TestUnknownOperatorIsAnError(t *testing.T) {
	_, err := iam.Parse([]byte(`{"Statement": {"Effect": "Allow", "Condition": {"StringEqual": {"a": "b"}}}}`))
	if err == nil {
		t.Error("no error")
	}
}
