# Production.
namespace: shop
namePrefix: prod-
resources:
  - ../base
