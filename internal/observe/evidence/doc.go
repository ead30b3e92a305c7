// Package evidence reads what alerts, issues and clusters say about apps, and classifies their error texts.
//
// In goes a file or a post of any known shape: an Application or a piece of one, the output of argocd or kubectl, an
// alert, an issue, or free text. Out comes one [model.Evidence] for each app, healthy ones too. All its text is
// redacted, and is still untrusted. The package reads no repo and opens no connection.
//
// Reading takes three steps:
//
//  1. [Read], [Alerts], [FromIssue] and [FromApplication] detect the shape, and copy what it says into a status.
//  2. The status draws its conclusions: whether the app has recovered, whether its operation is stale, and which of
//     its objects exist.
//  3. Each error text loses Argo CD's wrappers and is matched against the known messages, which gives its symptoms.
//     A new wording is one row in ordering.go or refusals.go.
//
// [Join] merges several sources about one app, and [Gather] sorts and merges those about many. Neither depends on the
// order of its input.
package evidence
