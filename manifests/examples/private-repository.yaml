# A private repository over HTTPS that is fetched on each push. Point the forge's webhook at /hooks/shop/catalog.
apiVersion: weft.dev/v1alpha1
kind: SyncSource
metadata: {name: catalog, namespace: shop}
spec:
  url: https://git.example/shop/catalog.git
  ref: {branch: main}
  path: nodes
  partition: Catalog
  interval: 10m
  secretRef: {name: catalog-git}
  webhookSecretRef: {name: catalog-hook}
---
apiVersion: v1
kind: Secret
metadata: {name: catalog-git, namespace: shop}
stringData: {username: git, password: REPLACE-WITH-A-READ-ONLY-TOKEN}
---
apiVersion: v1
kind: Secret
metadata: {name: catalog-hook, namespace: shop}
stringData: {token: REPLACE-WITH-A-RANDOM-TEXT}
