package needs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

var (
	// inlineManifest finds the head of a manifest that a script holds, as in a here-document.
	inlineManifest = regexp.MustCompile(`kind: (Secret|ConfigMap)\s+(?:type: .*\s+)?metadata:((?:\s+name(?:space)?: .*)+)`)
	inlineField    = regexp.MustCompile(`(name|namespace): ["']?([^\s"']+)`)
	// certgenFlag is for kube-webhook-certgen, which many charts run to make a webhook's certificate.
	certgenFlag = regexp.MustCompile(`--(secret-name|namespace)[= ](\S+)`)
	// installCommand fits a command that installs what the repo doesn't hold.
	installCommand = regexp.MustCompile(`\b(kubectl|oc)\b.*\b(apply|create)\b.*(https?://|github\.com/).*|` +
		`\b(curl|wget)\b.*\|\s*(kubectl|oc)\b.*\b(apply|create)\b|\bhelm\b.*\b(install|upgrade)\b.*|` +
		`\b(istioctl|flux|cilium|linkerd|operator-sdk olm) install\b`)

	waitsForSomething = regexp.MustCompile(`wait|check|until`)
	// preparations are the stems of the words for what a Job does so that pods can start.
	preparations = regexp.MustCompile(`migrat|schema|seed|bootstrap|setup`)
)

// indexScript records the objects that a Job's script creates.
func (c *cluster) indexScript(job *model.Node) {
	if !job.IsJob() {
		return
	}
	for _, container := range kube.Containers(podSpec(job)) {
		for _, made := range createdBy(c.scriptOf(job, container), container) {
			ref := c.place(made, job.Ref.Namespace)
			if provider := (model.Provider{Node: job, Ready: true}); !slices.Contains(c.scripted[ref], provider) {
				c.scripted[ref] = append(c.scripted[ref], provider)
			}
		}
	}
}

func createdBy(script string, container kube.Fields) []kube.Ref {
	var made []kube.Ref
	for _, call := range kubectlCalls(script) {
		if call.word(0) != "create" {
			continue
		}
		switch call.word(1) {
		case "secret":
			made = append(made, kube.Ref{Kind: "Secret", Namespace: call.namespace, Name: call.word(3)})
		case "configmap", "cm":
			made = append(made, kube.Ref{Kind: "ConfigMap", Namespace: call.namespace, Name: call.word(2)})
		}
	}
	if apiClient.MatchString(script) {
		for _, head := range inlineManifest.FindAllStringSubmatch(script, -1) {
			fields := valuesIn(inlineField, head[2])
			made = append(made, kube.Ref{Kind: head[1], Namespace: fields["namespace"], Name: fields["name"]})
		}
	}
	if strings.Contains(container.String("image"), "certgen") && slices.Contains(container.Strings("args"), "create") {
		flags := valuesIn(certgenFlag, script)
		made = append(made, kube.Ref{Kind: "Secret", Namespace: flags["namespace"], Name: flags["secret-name"]})
	}
	return slices.DeleteFunc(made, func(ref kube.Ref) bool { return ref.Name == "" })
}

// valuesIn maps the first group of each match to its second.
func valuesIn(pattern *regexp.Regexp, text string) map[string]string {
	values := map[string]string{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		values[match[1]] = match[2]
	}
	return values
}

// provideByScripts meets the needs that no manifest meets by the Jobs that create the object. A Job that reads the
// object too only renews it. The Job of another app may only renew it as well, so that one is a guess.
func (c *cluster) provideByScripts(app *model.App) {
	for _, node := range c.graph.Nodes[app] {
		for _, need := range node.Needs {
			if !need.Assumed() {
				continue
			}
			readsIt := func(other *model.Need) bool { return other.Target == need.Target }
			for _, job := range c.scripted[need.Target] {
				if !slices.ContainsFunc(job.Node.Needs, readsIt) {
					need.Providers = append(need.Providers, job)
				}
			}
			isOwn := func(job model.Provider) bool { return job.Node.App == app }
			if len(need.Providers) > 0 && need.FailsAt != model.Soft && !slices.ContainsFunc(need.Providers, isOwn) {
				markGuessed(need, "only "+need.Providers[0].Node.Ref.String()+" creates "+need.Target.String())
				need.Likely = true
			}
		}
	}
}

// installedBy returns the commands by which a Job installs something from outside the repo, or "".
func (c *cluster) installedBy(job *model.Node) string {
	if !job.IsJob() {
		return ""
	}
	var commands []string
	for _, container := range kube.Containers(podSpec(job)) {
		commands = append(commands, installCommand.FindAllString(c.scriptOf(job, container), -1)...)
	}
	return strings.Join(commands, " ")
}

// needAwaitedJobs gives a pod a need for the Jobs that it waits for. The need is firm if an init container names the
// Job, likely if one waits for what a Job is named for, and a weak guess for a migration that runs the same image.
func (c *cluster) needAwaitedJobs(node *model.Node) {
	pod, jobs := podSpec(node), c.jobs[node.Ref.Namespace]
	if pod == nil || len(jobs) == 0 {
		return
	}
	var named, awaited []string
	for _, container := range pod.List("initContainers") {
		script := c.scriptOf(node, container)
		named = append(named, jobsNamedBy(script, container)...)
		if words := container.String("name") + " " + script; waitsForSomething.MatchString(words) {
			awaited = append(awaited, preparations.FindAllString(words, -1)...)
		}
	}
	for _, job := range jobs {
		if job.App != node.App && !slices.Contains(named, job.Ref.Name) {
			continue
		}
		need := &model.Need{
			Kind: model.NeedJob, FailsAt: model.AtReadiness, Target: job.Ref,
			Providers: runsOf(job, jobs),
		}
		task, isSibling := preparations.FindString(job.Ref.Name), job.App == node.App && node.RunsPods()
		switch {
		case job.Object == node.Object || need.Providers[0].Node != job:
			continue
		case slices.Contains(named, job.Ref.Name):
		case isSibling && slices.Contains(awaited, task):
			markGuessed(need, "an init container of "+node.Ref.String()+" waits for what "+job.Ref.String()+" does")
			need.Likely = true
		case isSibling && task == "migrat" && job.Hook && slices.Equal(imagesOf(job), imagesOf(node)):
			markGuessed(need, node.Ref.String()+" doesn't get ready before "+job.Ref.String()+" has run")
		default:
			continue
		}
		node.Needs = append(node.Needs, need)
	}
}

// runsOf lists the nodes of one Job. A hook of several phases has one for each.
func runsOf(job *model.Node, jobs []*model.Node) []model.Provider {
	var runs []model.Provider
	for _, other := range jobs {
		if other.Ref == job.Ref {
			runs = append(runs, model.Provider{Node: other, Ready: true})
		}
	}
	return runs
}

// jobsNamedBy reads `kubectl wait`, and the two images that charts use for the same: k8s-wait-for and
// kubernetes-entrypoint.
func jobsNamedBy(script string, container kube.Fields) []string {
	var names []string
	for _, call := range kubectlCalls(script) {
		kind, name, _ := strings.Cut(call.word(1), "/")
		if call.word(0) == "wait" && strings.HasPrefix(kind, "job") && !strings.Contains(script, "=delete") {
			names = append(names, cmp.Or(name, call.word(2)))
		}
	}
	if words := strings.Fields(script); strings.Contains(container.String("image"), "wait-for") && len(words) > 1 {
		if strings.HasPrefix(words[0], "job") {
			names = append(names, words[1])
		}
	}
	for _, variable := range container.List("env") {
		if variable.String("name") == "DEPENDENCY_JOBS" {
			names = append(names, strings.Split(variable.String("value"), ",")...)
		}
	}
	return names
}
