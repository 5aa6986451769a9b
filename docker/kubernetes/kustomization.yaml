# A cluster of brainyard servers and its Redis. docs/deploying.md explains it.
#   docker/make-secrets && kubectl create secret generic brainyard --from-file=docker/secrets
#   kubectl apply -k docker/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [servers.yaml, scaling.yaml, redis.yaml]
configMapGenerator:
  - {name: brainyard-redis, files: [redis.conf]}
images:
  # Yours: docker/Dockerfile's image, with your trees and scripts added.
  - {name: brainyard, newName: registry.example/brainyard, newTag: "1"}
