//go:build linux

package rig

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (a *Applied) kubectl(command Command) (string, error) {
	if command.Has("--filename") {
		return a.withManifests(command)
	}
	if command.Args[0] == "get" && !command.Has("--") {
		return printed(command, a.list(command)), nil
	}
	kind, _, _ := strings.Cut(command.After("--"), ".")
	key := kind + " " + command.Args[len(command.Args)-1]
	switch command.Args[0] {
	case "delete":
		if reason := a.Refusals[command.Args[len(command.Args)-1]]; reason != "" {
			return "", fmt.Errorf("%s: %s", key, reason)
		}
		a.remove(strings.Replace(strings.TrimSpace(key), "secret/", "Secret ", 1))
		return "", nil
	case "patch":
		return "", a.Objects[key].patch(command.After("--patch"))
	}
	var keys []string
	for _, name := range command.Args[slices.Index(command.Args, "--")+2:] {
		keys = append(keys, kind+" "+name)
	}
	return a.get(command, keys)
}

// get prints a list only if it was asked for several objects, as kubectl does.
func (a *Applied) get(command Command, keys []string) (string, error) {
	var found []*Object
	for _, key := range keys {
		if object := a.Objects[key]; object != nil {
			found = append(found, object)
		}
	}
	switch {
	case len(found) == 0:
		return "", nil
	case len(keys) > 1:
		return printed(command, found), nil
	}
	text, err := json.Marshal(found[0])
	return string(text), err
}

func (a *Applied) list(command Command) []*Object {
	return slices.DeleteFunc(slices.Collect(maps.Values(a.Objects)), func(o *Object) bool {
		return command.Has("--selector") && o.Metadata.Labels["app.kubernetes.io/managed-by"] != "kube-aws" ||
			!slices.Contains(strings.Split(command.Args[1], ","), strings.ToLower(o.Kind)+"s")
	})
}

func (a *Applied) withManifests(command Command) (string, error) {
	text, err := manifestsOf(command)
	if err != nil {
		return "", err
	}
	objects, err := decodeObjects(text)
	switch {
	case err != nil || command.Has("--dry-run=client"):
		return printed(command, objects), err
	case command.Args[0] == "get":
		var keys []string
		for _, object := range objects {
			keys = append(keys, object.key())
		}
		return a.get(command, keys)
	case command.Has("--field-manager " + leavingManager):
		a.relax(objects)
		return "", nil
	case command.Has("--field-manager " + startingManager):
		a.narrow(objects)
		return "", nil
	}
	target := a
	if command.Has("--dry-run=server") {
		target = new(*a)
		target.Objects, target.History = maps.Clone(a.Objects), nil
	}
	applied, err := target.Put(text)
	return printed(command, applied), err
}

const leavingManager, startingManager = "kube-aws-leaving", "kube-aws-starting"

// narrow creates configurations for the third field manager. If it applies no webhooks, it gives up its conditions.
func (a *Applied) narrow(configurations []*Object) {
	for _, next := range configurations {
		if next.Webhooks != nil {
			a.store(next)
			next.Metadata.Managers = []map[string]string{{"manager": startingManager}}
			continue
		}
		live := a.Objects[next.key()]
		live.Metadata.Managers = nil
		for i := range live.Webhooks {
			live.Webhooks[i].Conditions = nil
		}
	}
}

// relax applies the second field manager's webhooks. If it has none, it has given up its fields.
func (a *Applied) relax(configurations []*Object) {
	for _, next := range configurations {
		live := a.Objects[next.key()]
		live.Metadata.Managers = nil
		if next.Webhooks != nil {
			live.Webhooks, live.Metadata.Managers = next.Webhooks, []map[string]string{{"manager": leavingManager}}
		}
	}
}

func manifestsOf(command Command) (string, error) {
	root := command.After("--filename")
	if root == "-" {
		return command.Input, nil
	}
	var texts []string
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		texts = append(texts, string(text))
		return err
	})
	return strings.Join(texts, "\n---\n"), err
}

func printed(command Command, objects []*Object) string {
	var out strings.Builder
	if command.Has("--output name") {
		for _, object := range objects {
			fmt.Fprintf(&out, "%s/%s\n", strings.ToLower(object.Kind), object.Metadata.Name)
		}
	} else {
		// A Builder does not fail.
		_ = json.NewEncoder(&out).Encode(map[string][]*Object{"items": append([]*Object{}, objects...)})
	}
	return out.String()
}
