package main

import (
	"slices"
	"strings"
)

// etcd's help is prose that lacks some flags, so each name from there and from its config file's keys is tried.
func (p programs) etcd() (list, error) {
	version, err := p.find(`etcd Version: ([0-9.]+)`, "etcd", "--version")
	if err != nil {
		return list{}, err
	}
	documented, err := p.find(`--([a-z0-9][a-z0-9-]*)`, "etcd", "--help")
	if err != nil {
		return list{}, err
	}
	keys, err := p.jsonNames("etcd", `[a-z0-9]+(?:-[a-z0-9]+)+`)
	if err != nil {
		return list{}, err
	}
	var flags []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(documented, keys...)))) {
		// The second flag is unknown, so that etcd never starts.
		out, err := p.output("etcd", "--"+name+"=0", "--no_such_flag")
		if err != nil {
			return list{}, err
		}
		if !strings.Contains(out, "not defined: -"+name+"\n") {
			flags = append(flags, name)
		}
	}
	return list{"etcd", "v" + version[0], map[string][]string{"etcd": flags}}, nil
}
