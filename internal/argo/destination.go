package argo

// InCluster names the cluster on which Argo CD itself runs.
const InCluster = "in-cluster"
