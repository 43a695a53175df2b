# The shop's items have the type Catalog/Product, which only the second source has. They wait, and land by
# themselves when it arrives.
apiVersion: weft.dev/v1alpha1
kind: SyncSource
metadata:
  name: shop
  namespace: demo
spec:
  directory: ./content/shop
  partition: Shop
---
# In this one, Departments/ sorts ahead of its type, Section.json. It still lands in one pass.
apiVersion: weft.dev/v1alpha1
kind: SyncSource
metadata:
  name: supplier-catalog
  namespace: demo
spec:
  directory: ./content/catalog
  partition: Catalog
