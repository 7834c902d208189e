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
          description: What usher enforces beyond stock Kubernetes.
          type: object
          properties:
            status:
              description: Whether it is in force. usher writes it.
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
                  description: The last spec that usher accepted. It stays in force while a later one is refused.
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
                  description: Who may use which PriorityClass.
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
                            description: Selects namespaces, in place of names.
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
                      description: The QoS classes that pods of some priority classes may have.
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
                  description: The CloudStack version, and the ID of an existing group for each soft mode.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    version: {type: string}
                    groups: {type: object, additionalProperties: {type: string}}
                protect:
                  description: Objects that no delete may take along.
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
                  description: Pod templates in custom kinds that usher does not know.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      kind: {type: string, description: "The kind and its group, such as Fleet.example.com."}
                      plural: {type: string, description: "The name of its resource, such as fleets."}
                      templates: {type: array, items: {type: string}, description: "Paths such as spec.groups[*].template."}
                rules:
                  description: The level of any added rule, by its id - ignore, warn or deny.
                  type: object
                  additionalProperties: {type: string}
                requiredPresets:
                  description: ClusterPodPresets that a pod which they select may not go without.
                  type: array
                  items: {type: string}
                overrides:
                  description: Other levels for rules in some namespaces, each with names or a selector, and rules. The first match applies.
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                exemptions:
                  description: Who is spared which rules, and why.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      rules: {type: array, items: {type: string}}
                      namespaces: {type: array, items: {type: string}}
                      selector:
                        description: Narrows the namespaces to objects with these labels.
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
                      expires: {type: string, description: "A date, which is its start in UTC, or a time with its zone."}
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
          description: What the pods of many namespaces get when they are created.
          type: object
          properties:
            status:
              description: Whether it is in force. usher writes it.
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
                  description: The last spec that usher accepted. It stays in force while a later one is refused.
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
                  description: Any part of a pod, with metadata and spec.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                container:
                  description: Any part of a container, for each one that is selected.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                containerSelector:
                  description: Narrows the containers, by names, exceptNames, images and init.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                onConflict:
                  description: With skip, the default, a conflict leaves the preset out. With keep, the value that is there stays.
                  type: string
                env:
                  description: Variables to append to every container, as in a pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      value: {type: string}
                envFrom:
                  description: Sources of variables to append to every container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      prefix: {type: string}
                volumes:
                  description: Volumes to append to the pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                volumeMounts:
                  description: Mounts of the preset's own volumes, to append to every container.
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
          description: What the pods of this namespace get when they are created.
          type: object
          properties:
            status:
              description: Whether it is in force. usher writes it.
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
                  description: The last spec that usher accepted. It stays in force while a later one is refused.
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
                  description: Any part of a pod, with metadata and spec.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                container:
                  description: Any part of a container, for each one that is selected.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                containerSelector:
                  description: Narrows the containers, by names, exceptNames, images and init.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                onConflict:
                  description: With skip, the default, a conflict leaves the preset out. With keep, the value that is there stays.
                  type: string
                env:
                  description: Variables to append to every container, as in a pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      value: {type: string}
                envFrom:
                  description: Sources of variables to append to every container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      prefix: {type: string}
                volumes:
                  description: Volumes to append to the pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                volumeMounts:
                  description: Mounts of the preset's own volumes, to append to every container.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {type: string}
                      mountPath: {type: string}
