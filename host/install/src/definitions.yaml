# Unknown fields are kept on purpose. Pruning would drop a misspelt guard without a word, where
# the webhook refuses it with a suggestion.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.usher.dev
  labels: {app.kubernetes.io/name: usher}
spec:
  group: usher.dev
  scope: Cluster
  names: {kind: Policy, plural: policies, singular: policy}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: In force, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].message'}
      schema:
        openAPIV3Schema:
          description: What usher enforces in addition to Kubernetes' own validation.
          type: object
          properties:
            status:
              description: Whether this object takes effect. Written by usher.
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
                lastAccepted:
                  description: The last valid spec. usher goes on using it while the current spec is invalid.
                  type: object
                  properties:
                    generation: {type: integer, format: int64}
                    resourceVersion: {type: string}
                    spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                priority:
                  description: Which PriorityClasses each namespace may use.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    namespaces:
                      description: Allowed and default classes. The first entry that matches a namespace applies.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          names: {type: array, items: {type: string}}
                          selector:
                            description: Selects namespaces by label. Use either this or names.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              matchLabels: {type: object, additionalProperties: {type: string}}
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  properties: {key: {type: string}, operator: {type: string}, values: {type: array, items: {type: string}}}
                          allowed: {type: array, items: {type: string}}
                          default: {type: string}
                    qos:
                      description: Limits the QoS classes of the pods that use a PriorityClass.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          classes: {type: array, items: {type: string}}
                          allowed: {type: array, items: {type: string}}
                numericLabels:
                  description: Pod labels that Gt and Lt in pod affinity may compare.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      key: {type: string}
                      max: {type: integer, format: int64}
                cloudstack:
                  description: Your CloudStack version, and the affinity group IDs for the modes soft-pro and soft-anti.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    version: {type: string}
                    groups: {type: object, additionalProperties: {type: string}}
                protect:
                  description: Objects that cannot be deleted, directly or by deleting an owner.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      kinds: {type: array, items: {type: string}}
                      ownerKinds: {type: array, items: {type: string}}
                      selector:
                        description: Selects the protected objects.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          matchLabels: {type: object, additionalProperties: {type: string}}
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties: {key: {type: string}, operator: {type: string}, values: {type: array, items: {type: string}}}
                workloads:
                  description: More custom kinds that have pod templates for usher to check.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      kind: {type: string, description: "The kind and its group, such as Fleet.example.com."}
                      plural: {type: string, description: "The name of its resource, such as fleets."}
                      templates: {type: array, items: {type: string}, description: "Paths such as spec.groups[*].template."}
                rules:
                  description: Sets usher's own rules to ignore, warn or deny. The keys are rule ids.
                  type: object
                  additionalProperties: {type: string}
                requiredPresets:
                  description: The names of mandatory ClusterPodPresets. Pods that opt out of one, or conflict with it, are denied.
                  type: array
                  items: {type: string}
                overrides:
                  description: Sets rules to ignore, warn or deny in some namespaces. Each namespace uses its first matching entry.
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                exemptions:
                  description: Turns rules off for some objects or users.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      rules: {type: array, items: {type: string}}
                      namespaces: {type: array, items: {type: string}}
                      selector:
                        description: Exempts only the objects with these labels. You must give the namespaces too.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          matchLabels: {type: object, additionalProperties: {type: string}}
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties: {key: {type: string}, operator: {type: string}, values: {type: array, items: {type: string}}}
                      namespaceSelector:
                        description: Selects the namespaces by their labels.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      expires: {type: string, description: "When the exemption ends: a date (00:00 UTC), or an RFC 3339 time."}
                      users: {type: array, items: {type: string}}
                      groups: {type: array, items: {type: string}}
                      reason: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpodpresets.usher.dev
  labels: {app.kubernetes.io/name: usher}
spec:
  group: usher.dev
  scope: Cluster
  names: {kind: ClusterPodPreset, plural: clusterpodpresets, singular: clusterpodpreset}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: In force, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].message'}
      schema:
        openAPIV3Schema:
          description: Adds fields to new pods in many namespaces.
          type: object
          properties:
            status:
              description: Whether this object takes effect. Written by usher.
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
                lastAccepted:
                  description: The last valid spec. usher goes on using it while the current spec is invalid.
                  type: object
                  properties:
                    generation: {type: integer, format: int64}
                    resourceVersion: {type: string}
                    spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                namespaceSelector:
                  description: Selects namespaces. Empty means all.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties: {key: {type: string}, operator: {type: string}, values: {type: array, items: {type: string}}}
                selector:
                  description: Selects pods. Empty means all.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties: {key: {type: string}, operator: {type: string}, values: {type: array, items: {type: string}}}
                pod:
                  description: Any fields of a pod, under metadata and spec. They are added to the pod.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                container:
                  description: Any fields of a container. They are added to each selected container.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                containerSelector:
                  description: Which containers get the preset. Its keys are names, exceptNames, images and init.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                onConflict:
                  description: What happens on a conflict. skip (the default) leaves the whole preset out. keep leaves out only the conflicting field.
                  type: string
                env:
                  description: Env variables to add to each selected container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      value: {type: string}
                envFrom:
                  description: Sources of env variables to add to each selected container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      prefix: {type: string}
                volumes:
                  description: Volumes to add to the pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                volumeMounts:
                  description: Mounts of the preset's own volumes, to add to each selected container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      mountPath: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podpresets.settings.k8s.io
  labels: {app.kubernetes.io/name: usher}
  annotations:
    api-approved.kubernetes.io: unapproved, serves the files of the API that Kubernetes 1.20 removed
spec:
  group: settings.k8s.io
  scope: Namespaced
  names: {kind: PodPreset, plural: podpresets, singular: podpreset}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: In force, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="InForce")].message'}
      schema:
        openAPIV3Schema:
          description: Adds fields to new pods in its own namespace.
          type: object
          properties:
            status:
              description: Whether this object takes effect. Written by usher.
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
                lastAccepted:
                  description: The last valid spec. usher goes on using it while the current spec is invalid.
                  type: object
                  properties:
                    generation: {type: integer, format: int64}
                    resourceVersion: {type: string}
                    spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                selector:
                  description: Selects pods. Empty means all.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties: {key: {type: string}, operator: {type: string}, values: {type: array, items: {type: string}}}
                pod:
                  description: Any fields of a pod, under metadata and spec. They are added to the pod.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                container:
                  description: Any fields of a container. They are added to each selected container.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                containerSelector:
                  description: Which containers get the preset. Its keys are names, exceptNames, images and init.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                onConflict:
                  description: What happens on a conflict. skip (the default) leaves the whole preset out. keep leaves out only the conflicting field.
                  type: string
                env:
                  description: Env variables to add to each selected container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      value: {type: string}
                envFrom:
                  description: Sources of env variables to add to each selected container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      prefix: {type: string}
                volumes:
                  description: Volumes to add to the pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                volumeMounts:
                  description: Mounts of the preset's own volumes, to add to each selected container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      mountPath: {type: string}
