apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: items.shop.example}
spec:
  group: shop.example
  scope: Namespaced
  names: {kind: Item, plural: items}
  versions: [{name: v1, served: true, storage: true}]
