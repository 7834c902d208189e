# What the released `usher manifests` printed. The test puts in a certificate and key of its own.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.usher.dev
  labels:
    app.kubernetes.io/name: usher
spec:
  group: usher.dev
  scope: Cluster
  names:
    kind: Policy
    plural: policies
    singular: policy
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: What usher enforces beyond stock Kubernetes.
        type: object
        properties:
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
                        names:
                          type: array
                          items:
                            type: string
                        selector:
                          description: Selects namespaces, in place of names.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            matchLabels:
                              type: object
                              additionalProperties:
                                type: string
                            matchExpressions:
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    type: array
                                    items:
                                      type: string
                        allowed:
                          type: array
                          items:
                            type: string
                        default:
                          type: string
                  qos:
                    description: The QoS classes that pods of some priority classes may have.
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        classes:
                          type: array
                          items:
                            type: string
                        allowed:
                          type: array
                          items:
                            type: string
              numericLabels:
                description: Pod labels that Gt and Lt in pod affinity may compare.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    key:
                      type: string
                    max:
                      type: integer
                      format: int64
              cloudstack:
                description: The CloudStack version, and the ID of an existing group for each soft mode.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  version:
                    type: string
                  groups:
                    type: object
                    additionalProperties:
                      type: string
              protect:
                description: Objects that no delete may take along.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    kinds:
                      type: array
                      items:
                        type: string
                    ownerKinds:
                      type: array
                      items:
                        type: string
                    selector:
                      description: Selects the protected objects.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                type: array
                                items:
                                  type: string
              rules:
                description: The level of any added rule, by its id - ignore, warn or deny.
                type: object
                additionalProperties:
                  type: string
              exemptions:
                description: Who is spared which rules, and why.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    rules:
                      type: array
                      items:
                        type: string
                    namespaces:
                      type: array
                      items:
                        type: string
                    selector:
                      description: Narrows the namespaces to objects with these labels.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                type: array
                                items:
                                  type: string
                    users:
                      type: array
                      items:
                        type: string
                    groups:
                      type: array
                      items:
                        type: string
                    reason:
                      type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpodpresets.usher.dev
  labels:
    app.kubernetes.io/name: usher
spec:
  group: usher.dev
  scope: Cluster
  names:
    kind: ClusterPodPreset
    plural: clusterpodpresets
    singular: clusterpodpreset
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: What the pods of many namespaces get when they are created.
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              namespaceSelector:
                description: Selects namespaces. Empty means all.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          type: array
                          items:
                            type: string
              selector:
                description: Selects pods. Empty means all.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          type: array
                          items:
                            type: string
              env:
                description: Variables to append to every container, as in a pod.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    value:
                      type: string
              envFrom:
                description: Sources of variables to append to every container.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    prefix:
                      type: string
              volumes:
                description: Volumes to append to the pod.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
              volumeMounts:
                description: Mounts of the preset's own volumes, to append to every container.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    mountPath:
                      type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podpresets.settings.k8s.io
  labels:
    app.kubernetes.io/name: usher
  annotations:
    api-approved.kubernetes.io: unapproved, serves the files of the API that Kubernetes 1.20 removed
spec:
  group: settings.k8s.io
  scope: Namespaced
  names:
    kind: PodPreset
    plural: podpresets
    singular: podpreset
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: What the pods of this namespace get when they are created.
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              selector:
                description: Selects pods. Empty means all.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          type: array
                          items:
                            type: string
              env:
                description: Variables to append to every container, as in a pod.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    value:
                      type: string
              envFrom:
                description: Sources of variables to append to every container.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    prefix:
                      type: string
              volumes:
                description: Volumes to append to the pod.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
              volumeMounts:
                description: Mounts of the preset's own volumes, to append to every container.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    name:
                      type: string
                    mountPath:
                      type: string
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/name: usher
    pod-security.kubernetes.io/enforce: restricted
  name: usher-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
  namespace: usher-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - scheduling.k8s.io
  resources:
  - priorityclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - settings.k8s.io
  resources:
  - podpresets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - usher.dev
  resources:
  - clusterpodpresets
  - policies
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - podtemplates
  - replicationcontrollers
  verbs:
  - get
- apiGroups:
  - apps
  resources:
  - daemonsets
  - deployments
  - replicasets
  - statefulsets
  verbs:
  - get
- apiGroups:
  - batch
  resources:
  - cronjobs
  - jobs
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: usher
subjects:
- kind: ServiceAccount
  name: usher
  namespace: usher-system
---
apiVersion: v1
data:
  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJxekNDQVRLZ0F3SUJBZ0lVZmNGcVgxOFdNcVJaN2xQZHpaT3BOL3N6Vktzd0NnWUlLb1pJemowRUF3TXcKRXpFUk1BOEdBMVVFQXd3SWRYTm9aWEl0WTJFd0lCY05OelV3TVRBeE1EQXdNREF3V2hnUE5EQTVOakF4TURFdwpNREF3TURCYU1CTXhFVEFQQmdOVkJBTU1DSFZ6YUdWeUxXTmhNSFl3RUFZSEtvWkl6ajBDQVFZRks0RUVBQ0lECllnQUUrUUxjOXNoRGhHRS9aMnVGWHgvN0VpVm5zV253bndlbjZnYlVncThNdUN4dEtpVFdaRE1XUlEzMU05YWEKR25IZXpRZUR3aXFwdURENTl1WkFNcWc2NFNFM1RobjVUQk0zY251cTlIdk9TdEwwV21pb2xtN1lEb3gwUUo2QQpBZjlobzBVd1F6QU9CZ05WSFE4QkFmOEVCQU1DQWdRd0hRWURWUjBPQkJZRUZBbkhiSm9MVFI4R0lHd2pzSisrClVFWG5jVy9STUJJR0ExVWRFd0VCL3dRSU1BWUJBZjhDQVFBd0NnWUlLb1pJemowRUF3TURad0F3WkFJd2R0RXMKOEp2bmpXaWVrbUZ1ZXd0RFpFekpLd1ZyZytKYllVUk1Vb0ZCc3pIS1pRaG11VythbkgvVm9VeWFWOGFHQWpCZwptcWdHQ0N3MUtxT0NnMDd3dGp3MXFHWmxjaDBmc0NDTUZNOXNrMEwwZFVYVVNqT21OVkRncUtGVjdwWCtYeEU9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  tls.crt: $CERTIFICATE
  tls.key: $KEY
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher-tls
  namespace: usher-system
type: kubernetes.io/tls
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
  namespace: usher-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: usher
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: usher
    spec:
      containers:
      - args:
        - serve
        - --live
        - --tls-cert=/etc/usher/tls/tls.crt
        - --tls-key=/etc/usher/tls/tls.key
        - --shutdown-delay=5
        - --listen=0.0.0.0:8443
        - --excluded-namespace=kube-system
        - --excluded-namespace=usher-system
        image: usher:0.1.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: https
            scheme: HTTPS
          periodSeconds: 5
          timeoutSeconds: 3
        name: usher
        ports:
        - containerPort: 8443
          name: https
        readinessProbe:
          httpGet:
            path: /readyz
            port: https
            scheme: HTTPS
          periodSeconds: 5
          timeoutSeconds: 3
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 100m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /etc/usher/tls
          name: tls
          readOnly: true
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: usher
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: usher
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - name: tls
        secret:
          secretName: usher-tls
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
  namespace: usher-system
spec:
  ports:
  - name: https
    port: 443
    targetPort: https
  selector:
    app.kubernetes.io/name: usher
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
  namespace: usher-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: usher
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /mutate
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: new-pods.mutate.usher.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - usher-system
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
  - apiGroups:
    - batch
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - cronjobs
    - jobs
  sideEffects: None
  timeoutSeconds: 5
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /mutate
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != 'UPDATE' || !( object.metadata.?finalizers.orValue([]).size() < oldObject.metadata.?finalizers.orValue([]).size() && object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) && object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) && object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) && object.?spec.orValue({}) == oldObject.?spec.orValue({}))
    name: not-only-finalizers
  matchPolicy: Equivalent
  name: pods.mutate.usher.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - usher-system
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - pods
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
  - apiGroups:
    - batch
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - cronjobs
    - jobs
  sideEffects: None
  timeoutSeconds: 5
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  labels:
    app.kubernetes.io/name: usher
  name: usher
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /validate
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: new-pods.validate.usher.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - usher-system
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
  - apiGroups:
    - batch
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - cronjobs
    - jobs
  sideEffects: None
  timeoutSeconds: 5
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /validate
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != 'UPDATE' || !( object.metadata.?finalizers.orValue([]).size() < oldObject.metadata.?finalizers.orValue([]).size() && object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) && object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) && object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) && object.?spec.orValue({}) == oldObject.?spec.orValue({}))
    name: not-only-finalizers
  matchPolicy: Equivalent
  name: pods.validate.usher.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - usher-system
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - pods
    - podtemplates
    - replicationcontrollers
  - apiGroups:
    - apps
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
  - apiGroups:
    - batch
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - cronjobs
    - jobs
  sideEffects: None
  timeoutSeconds: 5
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /validate
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != 'UPDATE' || !( object.metadata.?finalizers.orValue([]).size() < oldObject.metadata.?finalizers.orValue([]).size() && object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) && object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) && object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) && object.?spec.orValue({}) == oldObject.?spec.orValue({}))
    name: not-only-finalizers
  matchPolicy: Equivalent
  name: policies.validate.usher.dev
  rules:
  - apiGroups:
    - settings.k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - podpresets
  - apiGroups:
    - usher.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - clusterpodpresets
    - policies
  sideEffects: None
  timeoutSeconds: 5
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /validate
      port: 443
  failurePolicy: Ignore
  matchConditions:
  - expression: "object.metadata.?ownerReferences.orValue([]) != (request.operation == 'UPDATE' ? oldObject.metadata.?ownerReferences.orValue([]) : [])"
    name: owners-change
  matchPolicy: Equivalent
  name: owners.validate.usher.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - usher-system
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    - UPDATE
    resources:
    - configmaps
    - persistentvolumeclaims
    - persistentvolumes
    - serviceaccounts
    - services
  sideEffects: None
  timeoutSeconds: 5
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: $AUTHORITY
    service:
      name: usher
      namespace: usher-system
      path: /validate
      port: 443
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: classes.validate.usher.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values:
      - kube-system
      - usher-system
  rules:
  - apiGroups:
    - scheduling.k8s.io
    apiVersions:
    - v1
    operations:
    - DELETE
    resources:
    - priorityclasses
  sideEffects: None
  timeoutSeconds: 5
