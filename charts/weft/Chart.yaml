apiVersion: v2
name: weft
description: Keeps a store of typed content in step with git
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [gitops, operator, content]
