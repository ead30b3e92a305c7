// Package kubeapi is a small client for the API server of a throwaway cluster.
//
// In goes a rest.Config. Out comes a [Client], which writes objects of any kind and reads them from caches that watches
// keep fresh. It also asks Argo CD for what a person would: a refresh, a sync, or the end of one.
package kubeapi
