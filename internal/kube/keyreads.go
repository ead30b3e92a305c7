package kube

// KeyRead is one key of a ConfigMap or a Secret without which a pod doesn't start.
type KeyRead struct {
	Kind, Name, Key string
	// Path is where the manifest names the key.
	Path Path
}

// KeyReads lists the keys that the pods of an object read by name, in variables and in volumes.
func KeyReads(kind GroupKind, object Fields) []KeyRead {
	podPath := PodSpecPath(kind)
	if podPath == nil {
		return nil
	}
	pod := AsFields(object.At(podPath))
	var reads []KeyRead
	add := func(kind, name string, reference, holdsKey Fields, steps ...any) {
		if key := holdsKey.String("key"); key != "" && name != "" && !reference.Bool("optional") {
			reads = append(reads, KeyRead{Kind: kind, Name: name, Key: key, Path: podPath.With(steps...).With("key")})
		}
	}
	mounted := map[string]bool{}
	for _, list := range []string{"initContainers", "containers"} {
		for c, container := range pod.List(list) {
			for v, variable := range container.List("env") {
				for field, from := range variable.Map("valueFrom") {
					reference := AsFields(from)
					add(keyHolderKind(field), reference.String("name"), reference, reference, list, c, "env", v, "valueFrom", field)
				}
			}
			for _, mount := range container.List("volumeMounts") {
				mounted[mount.String("name")] = true
			}
		}
	}
	addItems := func(source Fields, at ...any) {
		for _, field := range []string{"configMap", "secret"} {
			reference := source.Map(field)
			name := reference.String("name") + reference.String("secretName")
			for i, item := range reference.List("items") {
				add(keyHolderKind(field), name, reference, item, Path(at).With(field, "items", i)...)
			}
		}
	}
	for v, volume := range pod.List("volumes") {
		// The kubelet doesn't set up a volume that no container mounts.
		if mounted[volume.String("name")] {
			addItems(volume, "volumes", v)
			for s, source := range volume.List("projected", "sources") {
				addItems(source, "volumes", v, "projected", "sources", s)
			}
		}
	}
	return reads
}

func keyHolderKind(field string) string {
	if field == "secret" || field == "secretKeyRef" {
		return "Secret"
	}
	return "ConfigMap"
}
