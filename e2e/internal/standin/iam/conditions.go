package iam

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// holds reports whether a request meets the statement's conditions.
func (s statement) holds(keys map[string]string) bool {
	for operator, tests := range s.Condition {
		match, negated, _ := comparison(operator)
		for key, wanted := range tests {
			value, present := lookUp(keys, key)
			switch {
			case operator == "Null":
				value, present = fmt.Sprint(!present), true
			case present:
			case strings.HasSuffix(operator, "IfExists"), strings.HasPrefix(operator, "ForAllValues:"):
				continue
			case strings.HasPrefix(operator, "ForAnyValue:"):
				return false
			}
			passes := func(value string) bool {
				return (present && matchesAny(s.fillIn(wanted, keys), value, match)) != negated
			}
			if !quantify(operator, strings.Split(value, ValueSeparator), passes) {
				return false
			}
		}
	}
	return true
}

// ValueSeparator stands between the values of a condition key that has several, such as aws:TagKeys.
const ValueSeparator = "\x00"

func quantify(operator string, values []string, passes func(string) bool) bool {
	if strings.HasPrefix(operator, "ForAllValues:") {
		return !slices.ContainsFunc(values, func(value string) bool { return !passes(value) })
	}
	return slices.ContainsFunc(values, passes)
}

func lookUp(keys map[string]string, wanted string) (string, bool) {
	for key, value := range keys {
		if strings.EqualFold(key, wanted) {
			return value, true
		}
	}
	return "", false
}

func comparison(operator string) (match matcher, negated, known bool) {
	operator = strings.TrimSuffix(operator[strings.Index(operator, ":")+1:], "IfExists")
	negated = strings.Contains(operator, "Not")
	operator = strings.Replace(operator, "Not", "", 1)
	switch operator {
	case "StringEquals", "BinaryEquals":
		match = func(wanted, value string) bool { return unescape(wanted) == value }
	case "StringEqualsIgnoreCase", "Bool", "Null":
		match = func(wanted, value string) bool { return strings.EqualFold(unescape(wanted), value) }
	case "StringLike", "ArnLike", "ArnEquals":
		match = Match
	case "IpAddress":
		match = inNetwork
	}
	if relation, isNumeric := strings.CutPrefix(operator, "Numeric"); isNumeric {
		match = ordered(relation, parseNumber)
	} else if relation, isDate := strings.CutPrefix(operator, "Date"); isDate {
		match = ordered(relation, parseDate)
	}
	return match, negated, match != nil
}

// ordered returns nil for a relation that IAM does not have.
func ordered(relation string, parse func(string) (float64, error)) matcher {
	orders, known := map[string][2]int{
		"Equals": {0, 0}, "LessThan": {-1, -1}, "LessThanEquals": {-1, 0},
		"GreaterThan": {1, 1}, "GreaterThanEquals": {1, 0},
	}[relation]
	if !known {
		return nil
	}
	return func(wanted, value string) bool {
		limit, limitErr := parse(wanted)
		given, err := parse(value)
		order := cmp.Compare(given, limit)
		return limitErr == nil && err == nil && (order == orders[0] || order == orders[1])
	}
}

func parseNumber(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// parseDate returns seconds since 1970, which is also a way to write a date.
func parseDate(text string) (float64, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if date, err := time.Parse(layout, text); err == nil {
			return float64(date.Unix()), nil
		}
	}
	return parseNumber(text)
}

func inNetwork(wanted, value string) bool {
	network, _ := netip.ParsePrefix(wanted)
	address, err := netip.ParseAddr(value)
	return err == nil && (wanted == value || network.Contains(address))
}
