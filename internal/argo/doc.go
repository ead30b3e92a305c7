// Package argo holds what syncmend knows of Argo CD itself, in Argo CD's own words. It does no I/O, and of our
// packages it imports only kube and text.
//
// In go decoded manifests. Out come:
//
//   - a typed [Application], from [DecodeApplication]: its sources, destination, sync policy and status;
//   - a typed [Project], from [DecodeProject], and what it permits;
//   - the hook phases, wave and sync options of any object, from its [Annotations];
//   - the order of a sync ([Phase], [Step]) and how a failed one is repeated ([Retry]);
//   - the commands that we suggest, such as [SyncCommand].
//
// No other package reads these fields for itself. Code that mirrors Argo CD names the upstream file and version.
package argo
