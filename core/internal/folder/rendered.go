package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"kube-aws/core/internal/folder/journal"
	"kube-aws/core/shared/words"
	"kube-aws/stack"
)

// ErrNotRendered means that a folder holds no render.
var ErrNotRendered = errors.New("nothing is rendered")

// errStale means that cluster.yaml, a file that it names or overrides/ changed after the render.
var errStale = errors.New("the rendered files are out of date")

// Render is a rendered folder as read from disk.
type Render struct {
	// Files has the manifest's files that exist and are Planned, with the line ends that they were rendered with.
	Files stack.Rendered
	// Edited and Missing name, sorted, the files that are not as the manifest says.
	Edited, Missing []string

	manifest *manifest
}

// ReadRender reads the render in a cluster folder or a vendored one, on disk or in a commit.
// Unlike Deployable, it accepts a render that is edited or out of date.
func ReadRender(folder fs.FS) (*Render, error) {
	return findRender(func(name string) ([]byte, error) { return fs.ReadFile(folder, name) })
}

func findRender(read func(name string) ([]byte, error)) (*Render, error) {
	for _, dir := range []string{RenderedDir + "/", ""} {
		render, err := readRender(func(name string) ([]byte, error) { return read(dir + name) })
		if !errors.Is(err, ErrNotRendered) {
			return render, err
		}
	}
	return nil, ErrNotRendered
}

func readRender(read func(name string) ([]byte, error)) (*Render, error) {
	data, err := read(stack.ManifestFile)
	if journal.IsAbsent(err) {
		return nil, ErrNotRendered
	} else if err != nil {
		return nil, err
	}
	manifest, err := parseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stack.ManifestFile, err)
	}
	render := &Render{Files: stack.Rendered{}, manifest: manifest}
	for _, name := range slices.Sorted(maps.Keys(manifest.Outputs)) {
		content, err := read(name)
		if journal.IsAbsent(err) {
			render.Missing = append(render.Missing, name)
			continue
		} else if err != nil {
			return nil, err
		}
		content, intact := asRendered(content, manifest.Outputs[name])
		if Planned(name) {
			render.Files[name] = bytes.Clone(content)
		}
		if !intact {
			render.Edited = append(render.Edited, name)
		}
	}
	return render, nil
}

// Vendored reports whether the folder holds a render without the config that it was made from.
func (f *Folder) Vendored() bool {
	_, err := f.ConfigName()
	return errors.Is(err, ErrNoConfig) && slices.ContainsFunc([]string{RenderedDir, "."}, func(dir string) bool {
		// Other projects have a manifest.json too.
		has := func(name string) bool { return f.Has(dir + "/" + name) }
		return has(stack.ManifestFile) && (has(stack.TemplateFile) || has(stack.PolicyFile))
	})
}

// Rendered reads the folder's render, even if it is out of date or edited.
func (f *Folder) Rendered() (*Render, error) {
	var files reader
	render, err := findRender(func(name string) ([]byte, error) { return files.read(f.Path(name), math.MaxInt64) })
	switch {
	case errors.Is(err, ErrNotRendered):
		return nil, missingError{err, f, "run `kube-aws render stack`, or name the folder with --dir"}
	case errors.Is(err, errDamagedManifest):
		return nil, fmt.Errorf("%w; restore it, or run `kube-aws render stack --force`", err)
	}
	return render, err
}

// Deployable reads the folder's render for deploying. It fails if the inputs
// changed since, or if the files would deploy something other than
// they show. A folder without a config is vendored, and so never stale.
func (f *Folder) Deployable() (files stack.Rendered, warnings []string, err error) {
	render, err := f.Rendered()
	if err != nil {
		return nil, nil, err
	}
	if warnings, err = f.checkFresh(render.manifest); err != nil {
		return nil, nil, err
	}
	problems, edits := render.checkEdits()
	if len(problems) > 0 {
		return nil, nil, fmt.Errorf("the rendered files are not as kube-aws wrote them:\n%s"+
			"Put edits in overrides/, then run `kube-aws render stack --force`", indented(problems))
	}
	return render.Files, append(warnings, edits...), nil
}

// checkEdits returns a problem for each edited or missing file that stops a deploy, and warns of the others.
func (r *Render) checkEdits() (problems, warnings []string) {
	for _, name := range r.Edited {
		switch {
		case isIgnoreFile(name):
		case inTree(name) || name == stack.AddonsFile:
			problems = append(problems, name+" was edited by hand, and nodes would not get the edit")
		case isDeployed(name):
			warnings = append(warnings, name+" was edited by hand and is deployed as it stands; "+
				"a patch in overrides/ would survive the next render")
		}
	}
	for _, name := range r.Missing {
		switch {
		case isDeployed(name):
			problems = append(problems, name+" is missing")
		case inTree(name) && !isIgnoreFile(name):
			warnings = append(warnings, name+" is missing, but nodes still get it; "+
				"check whether git ignores it, and run `kube-aws render stack`")
		}
	}
	return problems, warnings
}

// checkFresh fails if the inputs have changed since the render. Otherwise it returns the render's warnings.
func (f *Folder) checkFresh(m *manifest) (warnings []string, err error) {
	configName, err := f.ConfigName()
	if errors.Is(err, ErrNoConfig) {
		return slices.Concat(m.Warnings.OfSettings, m.Warnings.OfRender), nil
	} else if err != nil {
		return nil, err
	}
	// Load the config with the render's defaults: a default that changed since then does not make the render stale.
	cluster, err := m.Defaults.Load(f.Path(configName), f.readConfigFile)
	if err != nil {
		return nil, err
	}
	overrides, err := f.Overrides(cluster)
	if err != nil {
		return nil, err
	}
	inputs := hashInputs(cluster, overrides.Files)
	all := maps.Clone(inputs)
	maps.Copy(all, m.Inputs)
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case inputs[name] == m.Inputs[name]:
		case name == ConfigFile:
			changed = append(changed, strings.Join(f.configSources(configName), " or "))
		default:
			changed = append(changed, overrides.shownPath(strings.TrimPrefix(name, OverridesDir+"/")))
		}
	}
	if len(changed) == 0 {
		return overrides.WithWarningsOf(m.Warnings.OfRender), nil
	}
	return nil, fmt.Errorf("%w: %s changed since; run `kube-aws render stack` and review the result",
		errStale, words.Commas(changed))
}
