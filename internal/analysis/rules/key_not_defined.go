package rules

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

//go:embed pages/key-not-defined.md
var keyNotDefinedDoc string

const keyNotDefinedID = "key-not-defined"

func keyNotDefined() Rule {
	return Rule{ID: keyNotDefinedID, Doc: keyNotDefinedDoc, Detect: detectUndefinedKeys, Inspect: inspectUndefinedKeys}
}

// undefinedKeys are the keys that one workload reads from one object of its own app, which lacks them.
type undefinedKeys struct {
	reader, holder *model.Node
	// target is the ConfigMap or Secret. holder is that object, or the SealedSecret or ExternalSecret that makes it.
	target  kube.Ref
	reads   []kube.KeyRead
	defined []string
}

func detectUndefinedKeys(p *Pass) []*model.Fault {
	var faults []*model.Fault
	for _, app := range p.Graph.World.Apps {
		for _, undefined := range p.undefinedKeysOf(app) {
			if !p.mayBeFilledIn(undefined) {
				faults = append(faults, p.undefinedKeysFault(undefined))
			}
		}
	}
	return faults
}

func inspectUndefinedKeys(s *Stuck) []Cause {
	var causes []Cause
	for _, undefined := range s.undefinedKeysOf(s.App) {
		namesKey := func(symptom model.Symptom) bool {
			isNamed := func(read kube.KeyRead) bool {
				return slices.Contains(strings.Fields(strings.ReplaceAll(symptom.Text, `"`, " ")), read.Key)
			}
			return symptom.Topic == "missing-key" && slices.ContainsFunc(undefined.reads, isNamed)
		}
		liveKeys, isSeen := s.seenLive(undefined.target).Keys()
		isAbsentLive := func(read kube.KeyRead) bool { return !slices.Contains(liveKeys, read.Key) }
		cause := Cause{Fault: s.undefinedKeysFault(undefined), Rank: Fails, Explains: func(symptom model.Symptom) bool {
			waits := symptom.Sign == model.SignDeadline || symptom.Sign == model.SignWaiting
			return namesKey(symptom) || (waits && symptom.IsAbout(undefined.reader.Ref))
		}}
		isUnhealthy := s.Evidence.Health == argo.Degraded || s.Evidence.Health == argo.Progressing
		isSure := cause.Fault.Refused || isSeen
		switch {
		case slices.ContainsFunc(s.Evidence.Symptoms, namesKey):
		case !isUnhealthy, s.mayBeFilledIn(undefined), isSeen && !slices.ContainsFunc(undefined.reads, isAbsentLive):
			continue
		case !isSure:
			cause.Rank = Suspected
		}
		causes = append(causes, cause)
	}
	return causes
}

func (p *Pass) undefinedKeysOf(app *model.App) []undefinedKeys {
	var holders map[kube.Ref]*model.Node
	var found []undefinedKeys
	for reader := range p.manifestsOf(app) {
		for _, read := range kube.KeyReads(reader.Ref.GroupKind(), reader.Object.Body) {
			if holders == nil {
				holders = p.keyHoldersOf(app)
			}
			target := kube.Ref{Kind: read.Kind, Namespace: reader.Ref.Namespace, Name: read.Name}
			holder := holders[target]
			if holder == nil || holder.Object.Body.Get("data", read.Key) != nil || app.IsUnprocessed(holder.Object) {
				continue
			}
			defined, areKnown := definedKeys(holder.Object)
			if !areKnown || slices.Contains(defined, read.Key) || unfilledPlaceholder.MatchString(read.Key) {
				continue
			}
			at := slices.IndexFunc(found, func(u undefinedKeys) bool { return u.reader == reader && u.holder == holder })
			if at < 0 {
				at = len(found)
				found = append(found, undefinedKeys{reader: reader, holder: holder, target: target, defined: defined})
			}
			found[at].reads = append(found[at].reads, read)
		}
	}
	return found
}

// keyHoldersOf indexes what defines each ConfigMap and Secret of an app. One that two objects write to has none.
func (p *Pass) keyHoldersOf(app *model.App) map[kube.Ref]*model.Node {
	holders := map[kube.Ref]*model.Node{}
	for node := range p.manifestsOf(app) {
		target, spec := node.Ref, node.Object.Body.Map("spec")
		switch {
		case target.Is("", "ConfigMap"), target.Is("", "Secret"):
		case target.Is("bitnami.com", "SealedSecret"), target.Is("external-secrets.io", "ExternalSecret"):
			name := cmp.Or(spec.String("target", "name"), target.Name)
			target = kube.Ref{Kind: "Secret", Namespace: target.Namespace, Name: name}
		default:
			continue
		}
		if _, isTaken := holders[target]; isTaken {
			node = nil
		}
		holders[target] = node
	}
	return holders
}

// definedKeys lists the keys that a manifest gives its ConfigMap or Secret, sorted.
func definedKeys(holder *model.Object) (keys []string, areKnown bool) {
	spec := holder.Body.Map("spec")
	sections := []kube.Fields{holder.Body.Map("data"), holder.Body.Map("binaryData"), holder.Body.Map("stringData")}
	switch holder.Kind {
	case "SealedSecret":
		sections = []kube.Fields{spec.Map("encryptedData"), spec.Map("template", "data")}
		if holder.Annotation("sealedsecrets.bitnami.com/patch") != "" {
			return nil, false
		}
	case "ExternalSecret":
		template := spec.Map("target", "template")
		sections = []kube.Fields{template.Map("data")}
		for _, entry := range spec.List("data") {
			keys = append(keys, entry.String("secretKey"))
		}
		hasOthers := spec["dataFrom"] != nil || template["templateFrom"] != nil
		if hasOthers || spec.String("target", "creationPolicy") == "Merge" {
			return nil, false
		}
	}
	for _, section := range sections {
		keys = slices.AppendSeq(keys, maps.Keys(section))
	}
	slices.Sort(keys)
	isWholeText := holder.Origin.Kind != model.FromEncrypted && !slices.ContainsFunc(keys, unfilledPlaceholder.MatchString)
	return slices.Compact(keys), isWholeText
}

// mayBeFilledIn reports whether the repo shows that something adds keys to the object once it is live.
func (p *Pass) mayBeFilledIn(u undefinedKeys) bool {
	holder := u.holder.Object
	isToken := holder.Body.String("type") == "kubernetes.io/service-account-token"
	if len(u.defined) == 0 || isToken {
		return true
	}
	for _, section := range []string{"annotations", "labels"} {
		for key := range holder.Body.Map("metadata", section) {
			asksFor := func(word string) bool { return strings.Contains(key, word) }
			if slices.ContainsFunc([]string{"inject", "replicate-from", "/reflects", "generat", "avp."}, asksFor) {
				return true
			}
		}
	}
	ignores := argo.DecodeApplication(u.holder.App.Object.Body).Spec.IgnoreDifferences
	isIgnored := slices.ContainsFunc(ignores, func(ignore argo.IgnoreDifference) bool {
		return ignore.Kind == u.target.Kind && model.MayName(ignore.Ref, u.target)
	})
	hasOtherProvider := slices.ContainsFunc(u.reader.Needs, func(need *model.Need) bool {
		return need.Target == u.target && (len(need.Providers) > 1 || need.External != "")
	})
	return isIgnored || hasOtherProvider
}

func (p *Pass) undefinedKeysFault(u undefinedKeys) *model.Fault {
	var keys []string
	for _, read := range u.reads {
		if !slices.Contains(keys, read.Key) {
			keys = append(keys, read.Key)
		}
	}
	fault := p.objectFault(keyNotDefinedID, u.reader, u.reads[0].Path, keys...)
	fault.Message = fmt.Sprintf("%s reads key %s of %s, which doesn't define it, so its pods can't start",
		u.reader.Ref, listInWords(keys), u.target)
	fault.Advice = "Add the key to " + u.holder.Ref.String() + ", or correct the reference."
	if nearest := suggest.Nearest(keys[0], u.defined); len(nearest) > 0 {
		fault.Advice = "If the key was renamed to " + nearest[0] + ", point the reference at that. Otherwise add it to " +
			u.holder.Ref.String() + "."
	} else if len(u.defined) > 0 {
		fault.Advice += " It defines " + listInWords(u.defined) + "."
	}
	for _, node := range []*model.Node{u.reader, u.holder} {
		link := model.Link{App: node.App.Name, Kind: node.Ref.Kind, Name: node.Ref.Name}
		fault.Chain = append(fault.Chain, model.ChainLink{Link: link, At: NodeAnchor(node, "")})
	}
	// People and programs often add keys to a live Secret. They seldom do to a ConfigMap.
	isSeenWhole := u.reader.App.Rendered == model.Full && isRenderedExactly(u.holder)
	isFinal := u.target.Kind == "ConfigMap" && !p.mayWriteConfigMap(u.reader.App, u.target.Name)
	fault.Refused = isFinal && isSeenWhole && startsPods(u.reader)
	if !fault.Refused {
		fault.Assumptions = []string{"nothing else adds the key to the live " + u.target.Kind}
	}
	return fault
}

func startsPods(node *model.Node) bool {
	spec := node.Object.Body.Map("spec")
	replicas, isCounted := spec.Int("replicas")
	return (!isCounted || replicas > 0) && !spec.Bool("suspend")
}

func (p *Pass) mayWriteConfigMap(app *model.App, name string) bool {
	hasAny := func(list []string, words ...string) bool {
		return slices.ContainsFunc(list, func(word string) bool { return word == "*" || slices.Contains(words, word) })
	}
	for node := range p.manifestsOf(app) {
		for _, rule := range node.Object.Body.List("rules") {
			names := rule.Strings("resourceNames")
			coversIt := hasAny(rule.Strings("resources"), "configmaps") && (len(names) == 0 || hasAny(names, name))
			if coversIt && hasAny(rule.Strings("verbs"), "patch", "update") {
				return true
			}
		}
	}
	return false
}
