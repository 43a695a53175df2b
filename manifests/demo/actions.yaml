# Deployment records are nodes like any others, so a source brings them.
apiVersion: weft.dev/v1alpha1
kind: SyncSource
metadata:
  name: workloads
  namespace: demo
spec:
  directory: ./content/deployments
  partition: Deployments
---
# A dry run needs no cluster. `weft status demo/plan-storefront` prints the objects whole.
apiVersion: weft.dev/v1alpha1
kind: InstanceAction
metadata:
  name: plan-storefront
  namespace: demo
spec:
  requestedAction: Provision
  deployment: storefront
  dryRun: true
---
# There is no such record. The refusal quotes what was asked of the index, and what it listed.
apiVersion: weft.dev/v1alpha1
kind: InstanceAction
metadata:
  name: restart-checkout
  namespace: demo
spec:
  requestedAction: Restart
  deployment: checkout
  dryRun: true
