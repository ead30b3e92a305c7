package cures

import (
	"fmt"
	"strings"
)

// layout is one way in which a repo comes to render a manifest for the app shop.
type layout struct {
	name  string
	files func(manifest, policy string) files
	// objectsFile is where a cure of the object belongs, and appFile one of the Application. An empty objectsFile
	// says that the object can't be edited.
	objectsFile, appFile string
}

const (
	ownRepo   = "repoURL: https://github.com/example/gitops.git"
	inFolder  = "  source:\n    " + ownRepo + "\n    path: shop\n"
	chartFile = "{apiVersion: v2, name: shop, version: 1.0.0}\n"
	appHead   = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: shop\n  namespace: argocd\n"
)

func indented(by int, text string) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func appSpec(source, policy string) string {
	return "spec:\n  project: default\n" + source +
		"  destination:\n    server: https://kubernetes.default.svc\n    namespace: shop\n" + policy
}

func app(source, policy string) string { return appHead + appSpec(source, policy) }

func appSet(head, name, policy string) string {
	source := strings.Replace(inFolder, "path: shop", "path: '"+name+"'", 1)
	return "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata:\n  name: all\n  namespace: argocd\nspec:\n" +
		head + "  template:\n    metadata:\n      name: '" + name + "'\n" + indented(4, appSpec(source, policy))
}

// fromValues splits a manifest into a template that prints its last top-level key whole, and the value for that.
func fromValues(manifest string) (template, values string) {
	at := max(strings.LastIndex(manifest, "\nspec:\n"), strings.LastIndex(manifest, "\nwebhooks:\n"))
	key, body, _ := strings.Cut(manifest[at+1:], "\n")
	return manifest[:at+1] + key + "\n  {{- toYaml .Values.main | nindent 2 }}\n", "main:\n" + body
}

func layouts() []layout { return append(objectLayouts(), applicationLayouts()...) }

func objectLayouts() []layout {
	const application = "apps/shop.yaml"
	chart := func(source, policy, template, values string) files {
		return files{
			application: app(source, policy), "shop/Chart.yaml": chartFile,
			"shop/templates/main.yaml": template, "shop/values.yaml": values,
		}
	}
	return []layout{
		{"plain", func(manifest, policy string) files {
			return files{application: app(inFolder, policy), "shop/main.yaml": settings + "---\n" + manifest}
		}, "shop/main.yaml", application},
		{"helm-template", func(manifest, policy string) files {
			named := strings.Replace(manifest, "name: main", "name: {{ .Values.name }}", 1)
			return chart(inFolder, policy, "{{- if .Values.name }}\n"+named+"{{- end }}\n", "name: main\n")
		}, "shop/templates/main.yaml", application},
		{"helm-values", func(manifest, policy string) files {
			template, values := fromValues(manifest)
			return chart(inFolder, policy, template, values)
		}, "shop/values.yaml", application},
		{"helm-values-object", func(manifest, policy string) files {
			template, values := fromValues(manifest)
			return chart(inFolder+"    helm:\n      valuesObject:\n"+indented(8, values), policy, template, "")
		}, application, application},
		{"helm-values-text", func(manifest, policy string) files {
			template, values := fromValues(manifest)
			return chart(inFolder+"    helm:\n      values: |\n"+indented(8, values), policy, template, "")
		}, application, application},
		{"values-from-a-second-source", func(manifest, policy string) files {
			template, values := fromValues(manifest)
			sources := "  sources:\n    - " + ownRepo + "\n      path: shop\n      helm: {valueFiles: [$own/prod.yaml]}\n" +
				"    - {" + ownRepo + ", ref: own}\n"
			repo := chart(sources, policy, template, "")
			repo["prod.yaml"] = values
			return repo
		}, "prod.yaml", application},
		{"subchart", func(manifest, policy string) files {
			template, values := fromValues(manifest)
			return files{
				application:        app(inFolder, policy),
				"shop/Chart.yaml":  strings.Replace(chartFile, "}", ", dependencies: [{name: lib, version: 1.0.0}]}", 1),
				"shop/values.yaml": "lib:\n" + indented(2, values), "shop/charts/lib/templates/main.yaml": template,
				"shop/charts/lib/Chart.yaml": strings.Replace(chartFile, "shop", "lib", 1),
			}
		}, "shop/values.yaml", application},
		{"kustomize-base", func(manifest, policy string) files {
			return files{
				application: app(inFolder, policy), "shop/kustomization.yaml": "resources: [../base]\n",
				"base/kustomization.yaml": "resources: [main.yaml]\n", "base/main.yaml": manifest,
			}
		}, "base/main.yaml", application},
		{"kustomize-over-vendored", func(manifest, policy string) files {
			return files{
				application: app(inFolder, policy), "shop/kustomization.yaml": "resources:\n  - vendor/main.yaml\n",
				"shop/vendor/main.yaml": manifest,
			}
		}, "shop/kustomization.yaml", application},
		{"generated", func(manifest, policy string) files {
			return files{application: app(inFolder, policy), "shop/main.yaml": "# Generated. DO NOT EDIT.\n" + manifest}
		}, "", application},
		{"remote-chart", func(_, policy string) files {
			source := "  source: {repoURL: https://charts.example.com, chart: shop, targetRevision: 1.0.0}\n"
			return files{application: app(source, policy)}
		}, "", application},
		{"other-repo", func(_, policy string) files {
			return files{application: app(strings.Replace(inFolder, "example/gitops", "upstream/shop", 1), policy)}
		}, "", application},
	}
}

func applicationLayouts() []layout {
	const object = "shop/main.yaml"
	in := func(name, file string, filesFor func(policy string) files) layout {
		return layout{name, func(manifest, policy string) files {
			repo := filesFor(policy)
			repo[object] = manifest
			return repo
		}, object, file}
	}
	alone := func(name string, text func(policy string) string) layout {
		return in(name, "apps/shop.yaml", func(policy string) files {
			return files{"apps/shop.yaml": text(policy), "blog/settings.yaml": settings}
		})
	}
	root := strings.NewReplacer("path: shop", "path: apps", "name: shop", "name: root").Replace(app(inFolder, ""))
	const twoApps = "  generators:\n    - list:\n        elements: [{app: shop}, {app: blog}]\n"
	return []layout{
		alone("other-ignore-rules", func(policy string) string {
			return app(inFolder, policy) + "  ignoreDifferences:\n  - kind: Service\n    jsonPointers: [/spec/clusterIP]\n"
		}),
		alone("flow-style", func(policy string) string {
			_, options, _ := strings.Cut(policy, "syncOptions:\n")
			options = strings.Join(strings.Fields(strings.ReplaceAll(options, "- ", "")), ", ")
			flow := fmt.Sprintf("  syncPolicy: {automated: {selfHeal: true}, syncOptions: [%s]}\n", options)
			return app(inFolder, flow) + "  ignoreDifferences: []\n"
		}),
		alone("application-set", func(policy string) string { return appSet(twoApps, "{{app}}", policy) }),
		alone("application-set-go-template", func(policy string) string {
			return appSet("  goTemplate: true\n"+twoApps, "{{ .app }}", policy)
		}),
		alone("application-set-with-a-patch", func(policy string) string {
			patch := "  templatePatch: |\n    metadata:\n      labels: {team: '{{ .app }}'}\n"
			return appSet("  goTemplate: true\n"+twoApps, "{{ .app }}", policy) + patch
		}),
		in("app-of-apps-chart", "apps/templates/apps.yaml", func(policy string) files {
			each := strings.NewReplacer("name: shop", "name: {{ . }}", "path: shop", "path: {{ . }}")
			return files{
				"root.yaml": root, "apps/Chart.yaml": chartFile, "apps/values.yaml": "apps: [shop]\n",
				"apps/templates/apps.yaml": "{{- range .Values.apps }}\n---\n" + each.Replace(app(inFolder, policy)) + "{{- end }}\n",
			}
		}),
		in("app-of-apps-values", "apps/values.yaml", func(policy string) files {
			passedOn := "  syncPolicy: {{ toJson .Values.shop.syncPolicy }}\n  {{- with .Values.shop.ignoreDifferences }}\n" +
				"  ignoreDifferences:\n    {{- toYaml . | nindent 4 }}\n  {{- end }}\n"
			return files{
				"root.yaml": root, "apps/Chart.yaml": chartFile, "apps/values.yaml": "shop:\n" + policy,
				"apps/templates/shop.yaml": app(inFolder, passedOn),
			}
		}),
	}
}
