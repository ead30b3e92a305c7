apiVersion: v2
name: syncmend
description: The syncmend GitHub App, which repairs stuck Argo CD apps
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
