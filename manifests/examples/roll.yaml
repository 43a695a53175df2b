# Shows what rolling the record Deployments/storefront to another tag would change. Without dryRun, it rolls.
apiVersion: weft.dev/v1alpha1
kind: InstanceAction
metadata: {name: preview-storefront-2-5, namespace: shop}
spec:
  requestedAction: Roll
  deployment: storefront
  imageTag: "2.5.0"
  dryRun: true
