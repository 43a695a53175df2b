nodeType: Hosting/Deployment
name: Storefront
content:
  namespace: shop
  imageRepository: registry.example/shop/storefront
  pinnedImageTag: "2.4.1"
  replicas: 2
  healthPath: /healthz
  host: shop.example.org
  env:
    CURRENCY: EUR
